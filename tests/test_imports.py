"""Imports point one way, and the mathematics loads nothing that it does not need."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter

import pytest

from tools.course import ROOT

LAYERS = [
    {"errors", "language"},
    {"families", "tables"},
    {"estimation"},
    {"models"},
    {"symbolic"},
    {"display", "data"},
    {"exercises"},
    {"classroom", "start"},
    {"cli"},
    {"__main__"},
]
RANK = {part: rank for rank, layer in enumerate(LAYERS) for part in layer}
MATHEMATICS = ("families", "symbolic", "estimation", "models")
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): path
    for path in sorted((ROOT / "mlecourse").rglob("*.py"))
    if path != ROOT / "mlecourse" / "__init__.py"
}


def imported(module, source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = module.split(".")[: -node.level]
            yield from (".".join([*package, node.module or "", alias.name]) for alias in node.names)


def backward_imports(module, source):
    part = module.split(".")[1]
    for name in imported(module, source):
        top, *rest = filter(None, name.split("."))
        if top == "mlecourse":
            # The package's own names are resolved lazily, and reach as far as the exercises.
            rank = RANK.get(rest[0] if rest else "", RANK["exercises"])
            if rank > RANK[part]:
                yield name
        elif top == "tools" or (part in MATHEMATICS and top in ("matplotlib", "pandas", "IPython")):
            yield name


def test_imports_point_one_way():
    found = [
        (module, name)
        for module, path in MODULES.items()
        for name in backward_imports(module, path.read_text(encoding="utf-8"))
    ]
    assert found == []


def test_no_modules_import_each_other_in_a_circle():
    files = {name.removesuffix(".__init__"): path for name, path in MODULES.items()}
    needs = {}
    for module, path in files.items():
        names = [name.lstrip(".") for name in imported(module, path.read_text(encoding="utf-8"))]
        homes = (name if name in files else name.rpartition(".")[0] for name in names)
        needs[module] = set(homes) & files.keys()
    assert "mlecourse.estimation.intervals" in needs["mlecourse.estimation.fit"]
    assert set(TopologicalSorter(needs).static_order()) == set(files)


@pytest.mark.parametrize(
    "source",
    [
        "from mlecourse.display import plots",
        "from ..estimation import fitting",
        "import mlecourse",
        "def f():\n    import pandas",
    ],
)
def test_a_backward_import_is_found(source):
    assert len(list(backward_imports("mlecourse.families.normal", source))) == 1


def test_the_mathematics_loads_no_heavy_library():
    names = [m.removesuffix(".__init__") for m in MODULES if m.split(".")[1] in MATHEMATICS]
    script = f"import sys, {', '.join(names)}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    heavy = {"matplotlib", "pandas", "IPython", "scipy.stats", "scipy.optimize"}
    assert heavy & set(loaded) == set()
