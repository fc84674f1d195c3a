"""The English that each catalogue must translate."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import jinja2.ext
import nbformat
from nbformat import NotebookNode

from tools.course import ROOT
from tools.translate.code import passages
from tools.translate.visible import keys


@dataclass(frozen=True)
class Text:
    """A piece of English, known by its words and, in a notebook, by the id of its cell."""

    cell: str | None
    english: str
    kind: str = field(compare=False)  # "markdown", "comment", "string", "f-string" or "message"


def originals(root: Path = ROOT) -> list[Path]:
    """The English notebooks that are written by hand."""
    return sorted([*root.glob("notebooks/*.ipynb"), *root.glob("notebooks/solutions/*.ipynb")])


def catalogue_of(notebook: Path, root: Path = ROOT) -> Path:
    return (
        root / "translations" / "zh" / notebook.relative_to(root / "notebooks").with_suffix(".po")
    )


def lookups(notebook: NotebookNode) -> set[str]:
    return keys([ast.parse(cell.source) for cell in notebook.cells if cell.cell_type == "code"])


def notebook_texts(path: Path) -> list[Text]:
    """Each Markdown cell whole, and each code cell's comments and visible strings."""
    notebook = nbformat.read(path, as_version=4)
    known, texts = lookups(notebook), []
    for cell in notebook.cells:
        if cell.cell_type == "code":
            texts += [Text(cell.id, each.text, each.kind) for each in passages(cell.source, known)]
        elif cell.source.strip():
            texts.append(Text(cell.id, cell.source.strip(), "markdown"))
    return list(dict.fromkeys(texts))


def _messages(path: Path) -> Iterator[str]:
    source = path.read_text(encoding="utf-8")
    if path.suffix == ".html":
        found = jinja2.ext.extract_from_ast(jinja2.Environment().parse(source))
        yield from (message for _line, _name, message in found if isinstance(message, str))
        return
    calls = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)]
    for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
        match call:
            case ast.Call(ast.Name("_" | "N_"), [ast.Constant(str(message))]) if message:
                yield message


def package_texts(root: Path = ROOT) -> dict[Path, list[Text]]:
    """The messages of each subpackage, and of each lesson's exercises.

    gettext knows a message by its words alone, so one that is used in several places belongs to
    the first catalogue that has it.
    """
    package = root / "mlecourse"
    files = defaultdict(list)
    for path in sorted([*package.rglob("*.py"), *package.rglob("templates/*.html")]):
        folder, *inside = path.relative_to(package).parts
        is_lesson = folder == "exercises" and path.parent.name == "content"
        files[path.stem if is_lesson else folder if inside else "commands"].append(path)
    files["exercises"] += root.glob("tools/exercises.py")  # it adds text to the learner's copy
    seen: set[str] = set()
    texts = {}
    for name in sorted(files, key=lambda name: (name.startswith(("lesson", "problem")), name)):
        found = dict.fromkeys(message for path in files[name] for message in _messages(path))
        if new := [Text(None, message, "message") for message in found if message not in seen]:
            texts[package / "locale" / "zh" / f"{name}.po"] = new
        seen.update(found)
    return texts


def all_texts(root: Path = ROOT) -> dict[Path, list[Text]]:
    """Every catalogue that should exist, with what it should translate."""
    notebooks = {catalogue_of(path, root): notebook_texts(path) for path in originals(root)}
    return package_texts(root) | notebooks
