"""The report in a browser, and the tables and figures in a paper."""

import base64
import re
import shutil
import tarfile
from contextlib import contextmanager

import pytest
from markupsafe import escape
from playwright.sync_api import sync_playwright

import isomt
from isomt.storage.bitext import read_pairs
from support import latex

BROWSER = shutil.which("chromium") or shutil.which("chromium-browser")
needs_a_browser = pytest.mark.skipif(not BROWSER, reason="chromium is not installed")
_LINKS_THAT_MISS = """() => [...document.querySelectorAll('a:not([download])')]
    .map(link => link.getAttribute('href'))
    .filter(href => !href.startsWith('#') || !document.getElementById(href.slice(1)))"""
_SIDEWAYS = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
_UNFOLD = "document.querySelectorAll('details').forEach(fold => fold.open = true)"
_CUT_OFF = """() => [...document.querySelectorAll('table, img')]
    .filter(shown => shown.checkVisibility())
    .filter(shown => shown.getBoundingClientRect().right > document.documentElement.clientWidth + 1)
    .map(shown => shown.closest('details').querySelector('summary').innerText)"""
_A4_WITHIN_MARGINS = 718  # pixels


@contextmanager
def opened(study, folder, width):
    """The report alone in another folder, as if it had been mailed."""
    address = shutil.copy(study.results / "report.html", folder / "mailed.html").as_uri()
    errors, requests = [], []
    with sync_playwright() as driver, driver.chromium.launch(executable_path=BROWSER) as browser:
        page = browser.new_page(viewport={"width": width, "height": 800})
        page.on("console", lambda message: errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(address)
        yield page
    assert not errors and [asked for asked in requests if not asked.startswith("data:")] == [
        address
    ]


def is_on_screen(page, locator):
    box, size = locator.bounding_box(), page.viewport_size
    return (
        0 <= box["x"] <= size["width"] - box["width"]
        and 0 <= box["y"] <= size["height"] - box["height"]
    )


@needs_a_browser
@pytest.mark.parametrize("width", [1280, 390])
def test_the_report_in_a_browser(grown, tmp_path, width):
    with opened(grown, tmp_path, width) as page:
        assert is_on_screen(page, page.locator("header img"))
        assert len(page.locator("header").inner_text().split()) < 180
        page.locator("header a.term", has_text="IsoScore").click()
        assert is_on_screen(page, page.locator("#term-isoscore + dd"))
        assert is_on_screen(page, page.locator("nav a").first)
        page.evaluate(_UNFOLD)
        assert page.evaluate(_SIDEWAYS) == 0
        assert page.evaluate(_LINKS_THAT_MISS) == []
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        page.locator("#claim-layers_by_language ~ .judged a[href^='#view']").first.click()
        assert 0 <= page.locator("#view-figure_layers").bounding_box()["y"] < 100


@needs_a_browser
def test_a_phone_shows_the_main_table_whole_and_keeps_a_wide_ones_labels(finished, tmp_path):
    with opened(finished, tmp_path, 390) as page:
        page.evaluate(_UNFOLD)
        main, wide = (page.locator(f"#view-table_{name} .scroll") for name in ("one", "intervals"))
        assert main.evaluate("table => table.scrollWidth <= table.clientWidth")
        wide.scroll_into_view_if_needed()
        assert wide.evaluate("table => (table.scrollLeft = 9999, table.scrollLeft)") > 0
        assert wide.locator("tbody th").first.bounding_box()["x"] >= wide.bounding_box()["x"]


@needs_a_browser
def test_printing_unfolds_every_result_and_cuts_none_off(grown, tmp_path):
    with opened(grown, tmp_path, _A4_WITHIN_MARGINS) as page:
        page.emulate_media(media="print")
        shown = page.locator(".exhibit[id]").evaluate_all(
            "all => all.map(one => one.checkVisibility())"
        )
        assert len(shown) > 20 and all(shown)
        assert page.evaluate(_CUT_OFF) == []


@needs_a_browser
def test_the_files_come_out_of_a_lone_report(grown, tmp_path):
    files = [*grown.results.glob("tables/*"), *grown.results.glob("figures/*")]
    expected = {file.name: file.read_bytes() for file in files if file.suffix != ".png"}
    with opened(grown, tmp_path, 1280) as page:
        for name in ("table_one.tex", "table_one.tsv", "figure_layers.pdf", "figure_layers.tsv"):
            with page.expect_download() as saving:
                page.locator(f"a[download='{name}']").click()
            assert saving.value.suggested_filename == name
            assert saving.value.path().read_bytes() == expected[name]
        links = page.locator("a[download]").evaluate_all(
            "all => all.map(a => [a.download, a.href])"
        )
    assert {name: base64.b64decode(address.split(",")[1]) for name, address in links} == expected


def test_a_report_without_text(project):
    def quoted_sentences():
        page = (project.results / "report.html").read_text()
        page += "".join(
            base64.b64decode(content).decode()
            for content in re.findall(r'href="data:text/[\w-]+;base64,([^"]*)', page)
        )
        parts = project.results.glob("corpora/**/*.tsv.zst")
        sentences = {side for part in parts for pair in read_pairs(part) for side in pair}
        return [text for text in sentences if len(text) > 25 and escape(text[:50]) in page]

    assert len(quoted_sentences()) > 5
    project.configure(report={"text": False})
    assert "train_model" not in project.run("results/tiny/report.html")
    assert quoted_sentences() == []
    project.call("isomt", "export", "study.yaml", "sent.tar.gz", "--features")
    with tarfile.open(project.folder / "sent.tar.gz") as archive:
        folders = {name.split("/")[1] for name in archive.getnames()}
    assert "features" in folders and not folders & {"audit", "corpora"}
    assert len(isomt.load(project.folder / "sent.tar.gz").metrics)


@latex.needs_latex
def test_every_kind_of_table_and_figure_fits_a_paper(grown, tmp_path):
    latex.compile_study(grown.results, tmp_path)


def test_labels_reach_tables_and_captions_and_leave_the_data_alone(project):
    project.configure(experiments__one__label="Help & <UI> at $5", corpora__text__label="Manuals")
    output = project.run("table_one", "table_setup", "figure_gaps")
    assert "train_model" not in output and "measure_geometry" not in output
    markdown = (project.results / "tables/table_one.md").read_text()
    assert markdown.count(r"| Help \& \<UI\> at $5 |") == 1 and "dev set of Manuals" in markdown
    assert project.table("tables/table_one.tsv")[0]["experiment"] == "one"
    setup = {row["item"]: row["setting"] for row in project.table("tables/table_setup.tsv")}
    assert setup["corpus"] == "Manuals" and "from my text/train ru.tsv" in setup["en-ru"]
    assert setup["architecture"] == "transformer, with 2 encoder and 2 decoder layers of width 16"
    assert setup["vocabulary"].startswith("bi 700; multi 900")
