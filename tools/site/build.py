"""Run Sphinx on each edition, and publish the two only if both are faultless."""

import io
import multiprocessing
import shutil
import tempfile
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.util.console import nocolor
from sphinx.util.docutils import docutils_namespace, patch_docutils

from mlecourse.exercises.registry import Lesson
from mlecourse.language import LANGUAGES
from tools.course import ROOT
from tools.site import FRAMES, SiteError, archives, cache, libraries, publishing
from tools.site.edition import Edition
from tools.site.staging import stage

HERE = Path(__file__).parent
_UNUSED = shutil.ignore_patterns(
    ".buildinfo", "objects.inv", "*.map", "*-macros.html", "fontawesome.js*", "searchtools.js"
)


def settings(edition: Edition) -> dict[str, Any]:
    """What a conf.py would hold."""
    return {
        "edition": edition,
        "extensions": ["myst_nb", "tools.site.extension"],
        "language": {"en": "en", "zh": "zh_CN"}[edition.language],
        "project": edition.words["title"],
        "smartquotes_action": "q",
        "highlight_language": "none",
        "myst_enable_extensions": ["dollarmath", "html_image"],
        "myst_heading_anchors": 4,
        "myst_all_links_external": True,  # the extension resolves them, across both editions
        "nb_execution_mode": "off",
        "nb_merge_streams": True,
        "nb_render_markdown_format": "myst",
        "nb_render_text_lexer": "none",
        "myst_update_mathjax": False,
        "html_math_renderer": "latex",
        "templates_path": [str(HERE / "templates")],
        "html_theme": "sphinx_book_theme",
        "html_title": edition.words["title"],
        "html_favicon": str(HERE / "static" / "icon.svg"),
        "html_static_path": [str(HERE / "static")],
        "html_css_files": ["course.css", "interactive.css", "print.css"],
        "html_copy_source": False,
        "html_use_index": False,
        "html_search_language": "en",  # its index is not used: see search.py
        "html_context": {"default_mode": "auto", "words": edition.words},
        "html_theme_options": {
            "article_header_end": ["course-buttons.html", "article-header-buttons.html"],
            "back_to_top_button": False,  # on a phone it covers the text
            "footer_content_items": ["extra-footer.html"],
            "extra_footer": edition.words["licence"],
            "navbar_persistent": [],
            "search_bar_text": edition.words["search"],
            "toc_title": edition.words["on_this_page"],
            "use_download_button": False,
            "use_fullscreen_button": False,
        },
    }


def build_edition(edition: Edition, scratch: Path, drawn: dict[Path, Path]) -> Path:
    """Build one edition under `scratch`, and return the folder of its pages."""
    source, html, doctrees = (scratch / edition.language / name for name in ("in", "out", "trees"))
    stage(edition, source, html, drawn)
    warnings = io.StringIO()
    nocolor()
    with patch_docutils(), docutils_namespace():
        app = Sphinx(source, None, html, doctrees, "html", settings(edition), None, warnings)
        app.build()
    if text := warnings.getvalue().replace(f"{source}/", "").strip():
        raise SiteError(f"the {edition.language} edition has warnings.\n{text}")
    return html


def build(
    folder: Path,
    solutions: bool = True,
    lessons: Iterable[Lesson] | None = None,
    frames: int = FRAMES,
    root: Path = ROOT,
) -> None:
    """Build the site of the course at `root` into `folder`. docs/website.md has the options."""
    publishing.check(folder)
    only = None if lessons is None else frozenset(lessons)
    editions = [Edition(root.resolve(), language, solutions, only) for language in LANGUAGES]
    for edition in editions:
        edition.check()
    files = [file for edition in editions for file in edition.pages.values()]
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name).resolve()
        site = scratch / "site"
        libraries.install(site / "_static")
        archives.write(editions, site, scratch)
        drawn = cache.drawn([file for file in files if file.suffix == ".ipynb"], frames)
        # Sphinx keeps global state, so each edition gets a new process.
        spawn = multiprocessing.get_context("spawn")
        with ProcessPoolExecutor(len(editions), spawn, max_tasks_per_child=1) as pool:
            jobs = [pool.submit(build_edition, edition, scratch, drawn) for edition in editions]
        for edition, job in zip(editions, jobs, strict=True):
            shutil.copytree(job.result(), site / edition.folder, ignore=_UNUSED, dirs_exist_ok=True)
        (site / ".nojekyll").touch()  # or GitHub Pages would hide the folders named _something
        publishing.publish(site, folder)
