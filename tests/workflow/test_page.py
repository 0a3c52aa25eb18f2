"""The report in a browser, and the tables and figures in a paper."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from support import latex

BROWSER = shutil.which("chromium") or shutil.which("chromium-browser")
_LINKS_THAT_MISS = """() => [...document.querySelectorAll('a')]
    .map(link => link.getAttribute('href'))
    .filter(href => !href.startsWith('#') || !document.getElementById(href.slice(1)))"""
_SIDEWAYS = "document.documentElement.scrollWidth - document.documentElement.clientWidth"


@pytest.mark.skipif(not BROWSER, reason="chromium is not installed")
@pytest.mark.parametrize("width", [1280, 390])
def test_the_report_in_a_browser(grown, width):
    address, errors, requests = (grown.results / "report.html").as_uri(), [], []
    with sync_playwright() as driver, driver.chromium.launch(executable_path=BROWSER) as browser:
        page = browser.new_page(viewport={"width": width, "height": 800})
        page.on("console", lambda message: errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(address)
        page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
        assert page.evaluate(_SIDEWAYS) == 0
        assert page.evaluate(_LINKS_THAT_MISS) == []
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        link = page.locator("#claim-layers_by_language a").first
        link.click()
        assert abs(page.locator("#view-figure_layers").bounding_box()["y"]) < 1
    assert not errors and [asked for asked in requests if not asked.startswith("data:")] == [
        address
    ]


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
