from lxml import html


def text_of_report(results):
    """As a reader sees it, without the links that break up its sentences."""
    return html.parse(results / "report.html").find("body").text_content()
