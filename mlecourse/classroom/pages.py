"""Web pages that need nothing but themselves. Their layout is in templates/."""

import re
from typing import Any

import jinja2

from mlecourse.classroom.results import meaning, status_name
from mlecourse.classroom.sheets import as_text
from mlecourse.classroom.tables import label
from mlecourse.classroom.typesetting import typeset
from mlecourse.exercises.question import digest
from mlecourse.exercises.records import id_key
from mlecourse.exercises.statements import right_label, wanted
from mlecourse.language import _, get_language


def file_stem(student: str) -> str:
    """A name for the student's file that no other id shares and that cannot leave its folder."""
    key = id_key(student)
    reserved = re.fullmatch(r"con|prn|aux|nul|(com|lpt)\d", key)  # devices, on Windows
    if re.fullmatch(r"\w[\w-]{0,39}", key) and not reserved:
        return key
    return re.sub(r"\W", "_", key)[:40] + "~" + digest(key)


def fraction(points: float | None, out_of: float) -> str:
    return f"{as_text(points) or '–'} / {as_text(out_of)}"


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    auto_reload=False,
    trim_blocks=True,
    undefined=jinja2.StrictUndefined,
)
_HELPERS = (_, file_stem, fraction, label, meaning, right_label, status_name, typeset, wanted)
_TEMPLATES.globals |= {helper.__name__: helper for helper in _HELPERS}


def page(template: str, title: str, **values: Any) -> bytes:
    """A page in the language in use. Any text that goes into it is escaped."""
    html = _TEMPLATES.get_template(template).render(values, title=title, language=get_language())
    return html.encode("utf-8")
