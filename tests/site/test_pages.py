"""Every page of the site, and the ways between them."""

import re
from pathlib import Path

import nbformat
import pytest

from tools.course import NOTEBOOKS, all_notebooks

INSPECT = Path(__file__).with_name("inspect.js").read_text(encoding="utf-8")
EDITIONS = ["", "zh/"]
PHONE, DESKTOP = 375, 1280
HEAVIEST_PAGE = 2_000_000  # bytes, uncompressed
LOADED = "() => performance.getEntries().filter((x) => x.responseEnd).map((x) => x.name)"


def pages(site, edition, pattern="**/*"):
    found = (site / edition).glob(f"{pattern}.html")
    names = (path.relative_to(site / edition) for path in found)
    return sorted(name.as_posix() for name in names if name.parts[0] not in ("zh", "_static"))


def faults(tab, site, address, names, width=PHONE):
    """What is wrong with these pages. A slide is as wide on any screen."""
    found = []
    for name in names:
        tab.open(address + name, width)
        here = tab.run(INSPECT) + tab.errors
        tab.errors.clear()
        files = {site / url.removeprefix(address).partition("?")[0] for url in tab.run(LOADED)}
        if (weight := sum(file.stat().st_size for file in files if file.is_file())) > HEAVIEST_PAGE:
            here.append(f"loads {weight} bytes")
        found += [f"{name}: {fault}" for fault in here]
    return found


def test_no_link_is_broken(site, broken_links):
    assert broken_links(site) == []


# A class for each, so that the workers share them out.
class TestEnglish:
    edition = ""

    def test_every_page_renders_whole_on_a_phone(self, site, address, chromium):
        names = [self.edition + name for name in pages(site, self.edition)]
        assert len(names) > len(all_notebooks(NOTEBOOKS / "zh"))
        assert faults(chromium, site, address, names) == []


class TestChinese(TestEnglish):
    edition = "zh/"


def test_pages_of_every_kind_render_in_firefox(site, address, firefox):
    """Each lesson in one edition or the other, and one page of each other kind."""
    lessons = pages(site, "", "notebooks/*")
    names = [EDITIONS[place % 2] + name for place, name in enumerate(lessons)]
    names += ["index.html", "zh/install.html", "zh/docs/glossary.html", "docs/reference.html"]
    names += [f"{kind}/06_uncertainty.html" for kind in ("slides", "zh/notebooks/solutions")]
    names += pages(site, "", "notebooks/exercises/*")[-2:]
    assert faults(firefox, site, address, names) == []


def test_each_kind_of_fault_is_found(site, address, tab, broken_links):
    elsewhere = address.replace("127.0.0.1", "localhost")  # the same server, as another host
    planted = rf"""<span class="math">\nosuchcommand</span> <p>$x^2$</p>
        <p style="width: 900px">wide</p> <pre style="white-space: pre">{"long " * 99}</pre>
        <div class="math">{"x" * 99}</div> <!-- {"heavy" * 400_000} -->
        <script src="{elsewhere}searchindex.js"></script> <img src="gone.png" alt="Gone">
        <a href="gone.html">page</a> <a href="01_principle.html#gone">anchor</a></article>"""
    text = (site / "notebooks/01_principle.html").read_text(encoding="utf-8")
    # Beside the site, where the tests that list its pages do not meet it.
    faulty = site.parent / f"faulty-{type(tab).__name__}"
    faulty.mkdir(exist_ok=True)
    text = text.replace("<head>", f'<head><base href="{address}notebooks/">')
    (faulty / "page.html").write_text(text.replace("</article>", planted), encoding="utf-8")
    top = address.removesuffix(f"{site.name}/")
    found = faults(tab, site.parent, top, [f"{faulty.name}/page.html"]) + broken_links(faulty)
    expected = ["bad LaTeX", "raw markup: $x^2$", "wider than the screen", "clipped: long"]
    expected += ["too small: xxx", "outside", "no picture", "loads", ": gone.html"]
    assert [fault for fault in expected if fault not in "\n".join(found)] == []


def test_no_line_breaks_inside_a_short_bracket_or_before_a_stop(address, tab):
    tab.open(f"{address}notebooks/03_continuous_case.html", PHONE)
    broken = tab.run("""() => {
      const range = new Range();
      const box = (node) => (range.selectNode(node), range.getBoundingClientRect());
      const wraps = (before, after) => after && box(after).left < box(before).right - 5;
      const parts = [...document.querySelectorAll(".katex-html > *")];
      const stop = (part) => !part.nextSibling && part.closest(".unbroken")?.lastChild;
      const opens = (part) => /\\(xi\\W*−$/.test(part.textContent) && part.nextSibling;
      return parts.filter((p) => wraps(p, stop(p)) || wraps(p, opens(p))).map((p) => p.textContent);
    }""")
    assert broken == []


def test_no_line_of_code_is_clipped_or_wrapped_on_a_laptop(address, tab):
    tab.open(f"{address}notebooks/02_discrete_case.html", DESKTOP)
    assert tab.run(INSPECT) == []
    lines = tab.run("""() => {
      const code = document.querySelector(".cell_input pre");
      const height = (length) => ((code.textContent = "x".repeat(length)), code.offsetHeight);
      return height(100) / height(1);
    }""")
    assert lines == 1


@pytest.mark.parametrize("edition", EDITIONS)
def test_each_notebook_has_its_figures_and_a_download_of_its_own(edition, site):
    downloads = set()
    for saved in all_notebooks(NOTEBOOKS / edition):
        place = saved.relative_to(NOTEBOOKS / edition)
        if place.parts[0] == "zh":
            continue
        page = (site / edition / "notebooks" / place).with_suffix(".html")
        text = page.read_text(encoding="utf-8")
        (name,) = re.findall(r'class="download-notebook" href="([^"]*)" download', text)
        assert name not in downloads
        downloads.add(name)
        cells, offered = (nbformat.read(file, 4).cells for file in (saved, page.with_name(name)))
        for cell in cells:
            cell.source = re.sub(r" *### (BEGIN|END) SOLUTION\n?", "", cell.source)
        assert offered == cells
        assert "BEGIN SOLUTION" not in text
        if place.parts[0] != "exercises":
            shown = [cell for cell in cells if "notebook-only" not in cell.metadata.get("tags", [])]
            outputs = [out.get("data", {}) for cell in shown for out in cell.get("outputs", [])]
            assert text.count("<picture>") == sum("image/png" in data for data in outputs), place
            folded = sum("hide-input" in cell.metadata.get("tags", []) for cell in shown)
            assert len(re.findall(r'<details class="[^"]*\bhide\b', text)) == folded, place
    assert (site / edition / "notebooks/strikes.csv").is_file()


@pytest.mark.parametrize("edition", EDITIONS)
def test_the_front_page_has_the_paths_and_a_question_for_each_lesson(edition, address, page):
    page.goto(f"{address}{edition}index.html")
    paths = [
        [int(link.get_attribute("href").split("/")[1][:2]) for link in path.locator("a").all()]
        for path in page.locator(".path").all()
    ]
    assert paths == [
        [1, 2, 3, 4],
        [14, 15, 6, 7, 16, 9],
        [5, 6, 7, 8, 17, 18, 13],
        [5, 10, 11, 12, 19, 20],
    ]
    summaries = page.locator(".lesson-summary").all_inner_texts()
    assert len(summaries) == len(list(NOTEBOOKS.glob("*.ipynb"))) and all(summaries)


def test_the_language_switch_keeps_the_readers_place(address, tab):
    heading = "document.querySelectorAll('article h2')[4].getBoundingClientRect().top"
    tab.open(f"{address}notebooks/06_uncertainty.html")
    tab.run(f"() => scrollTo({{ top: {heading} - 70, behavior: 'instant' }})")
    there = tab.run("""() => {
      const link = document.querySelector(".language-switch");
      link.addEventListener("click", (event) => event.preventDefault());
      link.click();
      return link.href;
    }""")
    assert there.startswith(f"{address}zh/notebooks/06_uncertainty.html#")
    tab.open(there)
    tab.wait_for(f"Math.abs({heading} - 70) < 30")


def test_the_list_of_sections_closes_on_a_phone(address, tab):
    tab.open(f"{address}notebooks/02_discrete_case.html", PHONE)
    tab.click(".secondary-toggle")
    tab.wait_for("document.querySelector('dialog[open] .toc-h2:last-child a')")
    tab.run("() => document.querySelector('dialog[open] .toc-h2:last-child a').click()")
    tab.wait_for("!document.querySelector('dialog[open]') && scrollY > 1000")


def test_no_label_of_the_chinese_theme_is_english(address, page):
    page.goto(f"{address}zh/notebooks/02_discrete_case.html")
    labels = page.evaluate("""() => {
      document.querySelector("article").remove();
      const names = ["title", "aria-label", "placeholder", "data-bs-original-title"];
      const all = [...document.body.querySelectorAll("*")];
      const buttons = [...document.querySelectorAll("button")].map((x) => x.textContent);
      return [...buttons, ...all.flatMap((x) => names.map((name) => x.getAttribute(name) ?? ""))];
    }""")
    assert {label for label in labels if re.fullmatch(r"\s*[A-Za-z][A-Za-z ]*\s*", label)} == set()


def test_a_lesson_prints_its_text_and_figures_and_none_of_the_site(address, page):
    page.goto(f"{address}notebooks/08_censored_data.html")
    page.set_viewport_size({"width": 670, "height": 900})
    page.emulate_media(media="print")
    text = page.locator("body").inner_text()
    assert text.lstrip().startswith(page.locator("article h1").text_content().rstrip("#"))
    for unwanted in (
        "On this page",
        "Download notebook",
        "The code that draws",
        "Check\n",
        "Next\n",
    ):
        assert unwanted not in text
    assert page.locator("article img:visible").count() == page.locator("article img").count() > 0
    assert page.evaluate(INSPECT) == []


def test_every_page_has_a_switch_to_the_same_page(site):
    assert pages(site, "") == pages(site, "zh/")
    for name in set(pages(site, "")) - set(pages(site, "", "slides/*")):
        for here, there in (EDITIONS, EDITIONS[::-1]):
            text = (site / here / name).read_text(encoding="utf-8")
            (link,) = re.findall(r'class="language-switch" href="([^"]*)"', text)
            assert ((site / here / name).parent / link).resolve() == (site / there / name).resolve()


@pytest.mark.parametrize("width", [PHONE, DESKTOP])
def test_a_reader_switches_language_and_downloads(width, address, page):
    name = "notebooks/exercises/02_discrete_case"
    page.set_viewport_size({"width": width, "height": 720})
    page.goto(f"{address}{name}.html")
    page.get_by_role("link", name="中文").click()
    page.wait_for_url(f"{address}zh/{name}.html")
    assert "习题" in page.locator("article h1").inner_text()
    with page.expect_download() as download:
        page.get_by_role("link", name="下载笔记本").click()
    assert download.value.suggested_filename == "02_discrete_case_exercises_zh.ipynb"
    assert 'set_language(\\"zh\\")' in download.value.path().read_text(encoding="utf-8")
    page.get_by_role("link", name="English").click()
    page.wait_for_url(f"{address}{name}.html")


def test_the_menu_opens_on_a_phone(address, page):
    page.set_viewport_size({"width": PHONE, "height": 720})
    page.goto(f"{address}zh/index.html")
    page.locator(".primary-toggle:visible").click()
    page.locator("dialog[open]").get_by_role("link", name="术语表").click()
    page.wait_for_url(f"{address}zh/docs/glossary.html")


@pytest.mark.parametrize("edition", EDITIONS)
def test_next_leads_through_the_lessons_in_order(edition, site):
    name, seen = "index.html", []
    while link := re.search(
        r'<link rel="next"[^>]*href="([^"]*)"', (site / edition / name).read_text(encoding="utf-8")
    ):
        path = ((site / edition / name).parent / link[1]).resolve()
        name = path.relative_to((site / edition).resolve()).as_posix()
        seen.append(name)
    assert sorted([*seen, "index.html", "search.html", *pages(site, edition, "slides/*")]) == pages(
        site, edition
    )
    lessons = [name for name in seen if re.fullmatch(r"notebooks/[^/]*", name)]
    assert lessons == [f"notebooks/{path.stem}.html" for path in sorted(NOTEBOOKS.glob("*.ipynb"))]


def test_untranslated_pages_say_so_and_link_within_the_edition(site):
    def text(name):
        return (site / name).read_text(encoding="utf-8").partition("<article")[2]

    plan = "docs/teaching/01_principle.html"
    assert "本页只有英文版" in text(f"zh/{plan}")
    assert 'href="../../notebooks/01_principle.html"' in text(f"zh/{plan}")
    for name in (plan, "zh/docs/glossary.html", "zh/README.html", "zh/index.html"):
        assert "untranslated" not in text(name)
    assert 'href="../zh/notebooks/01_principle.html"' in text("docs/glossary.html")
    assert 'href="../../notebooks/01_principle.html"' in text("zh/docs/glossary.html")
