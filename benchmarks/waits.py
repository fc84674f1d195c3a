"""What a learner waits for in a new process: the first result, a command, a whole notebook."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from benchmarks.timing import Case
from tools.course import NOTEBOOKS, all_notebooks

VALUES = [1.2, 0.7, 3.1, 2.4, 1.9]
PYPLOT = "import io, IPython, matplotlib.pyplot as plt"
FIRST = {
    "Weibull fit": (
        f"import mlecourse; mlecourse.fit('weibull', {VALUES}).params",
        f"from scipy import stats; stats.weibull_min.fit({VALUES}, floc=0)",
    ),
    "figure": (
        f"from mlecourse import plots; plots.axes().plot({VALUES}); plots.show('A line.')",
        f"{PYPLOT}; plt.plot({VALUES}); plt.savefig(io.BytesIO())",
    ),
    "Q-Q plot": (
        f"from mlecourse import fit, plots; plots.qq(fit('normal', {VALUES})); plots.show('Dots.')",
        f"{PYPLOT}, scipy.stats as s; s.probplot({VALUES}, plot=plt); plt.savefig(io.BytesIO())",
    ),
}


def python(*arguments: str) -> None:
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)


def command(name: str, *options: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        python("-m", "mlecourse", name, f"{folder}/new", *options)


def notebook(path: Path) -> None:
    NotebookClient(
        nbformat.read(path, as_version=4),
        extra_arguments=["--IPKernelApp.log_level=ERROR"],
        resources={"metadata": {"path": str(path.parent)}},
    ).execute()


def cases() -> Iterator[Case]:
    for result, scripts in FIRST.items():
        ours, peer = (partial(python, "-c", script) for script in scripts)
        yield Case(f"import to first {result}", ours, "scipy, matplotlib", peer, target=2)
    yield Case("mlecourse --help", partial(python, "-m", "mlecourse", "--help"))
    yield Case("mlecourse start --no-open", partial(command, "start", "--no-open"))
    yield Case("mlecourse assign --lessons 2,3", partial(command, "assign", "--lessons", "2,3"))
    exam = partial(command, "exam", "--lessons", "2,3", "--versions", "4")
    yield Case("mlecourse exam --lessons 2,3 --versions 4", exam)
    yield Case("mlecourse nbgrader --lessons 2,3", partial(command, "nbgrader", "--lessons", "2,3"))
    with tempfile.TemporaryDirectory() as folder:
        python("-m", "mlecourse", "assign", f"{folder}/hw", "--lessons", "2,3")
        yield Case(
            "mlecourse show", partial(python, "-m", "mlecourse", "show", f"{folder}/hw", "s1")
        )
    for path in all_notebooks():
        name = path.relative_to(NOTEBOOKS).with_suffix("").as_posix()
        yield Case(f"{name}, with its kernel's start", partial(notebook, path), once=True)
