"""The job that writes the page."""

from dataclasses import replace
from pathlib import Path

import jinja2
import pandas as pd

from isomt.inference.compared import Readings
from isomt.inference.comparisons import Overview, View
from isomt.jobs.findings import SEVERITIES, collect, without_quoted
from isomt.report.formats import Table, plain_table
from isomt.report.imported_summary import UNIT
from isomt.report.labels import with_labels
from isomt.report.page.audit import audit_tables
from isomt.report.page.exhibits import (
    Exhibit,
    figure_exhibit,
    pinned_columns,
    table_exhibit,
    width_in_letters,
)
from isomt.report.page.glossary import glossary, with_links
from isomt.report.page.opening import opening_of
from isomt.report.page.samples import samples_of
from isomt.report.page.verdicts import verdict_list, widest_scope
from isomt.report.summary import stances, summarise
from isomt.storage.files import read_json, write_text
from isomt.storage.frames import read_table

_OPENING_FIGURES = ("main_result", "models", "learning")  # the first that the study has


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"linked": with_links, "pinned_columns": pinned_columns}
    environment.filters["width_in_letters"] = width_in_letters
    return environment.get_template("page.html")


def _opening_figure(figures: list[Exhibit]) -> Exhibit | None:
    candidates = (
        figure for kind in _OPENING_FIGURES for figure in figures if figure.view.kind == kind
    )
    return next(candidates, None)


def _records(audits: dict[str, pd.DataFrame], provenance: Path) -> dict[str, Table]:
    """By their titles."""
    signatures = audits.get("signatures", pd.DataFrame())
    signatures = signatures.reindex(columns=["pair", "metric", "signature"]).drop_duplicates()
    starts = provenance.with_name("runs.tsv")  # written at each start, so not an input
    records = {
        "How each score was computed": signatures,
        "Each start of the workflow": read_table(starts) if starts.exists() else pd.DataFrame(),
    }
    return {title: plain_table("", rows) for title, rows in records.items() if len(rows)}


def write_report(
    overview: Overview,
    tables: list[View],
    figures: list[View],
    readings: dict[str, Readings],
    images: list[Path],
    pdfs: list[Path],
    figure_data: list[Path],
    verdicts: Path,
    samples: list[Path],
    audit: list[Path],
    packages: list[Path],
    provenance: Path,
    shows_text: bool,
    findings_of_jobs: Path,
    subjects: dict[str, list[str]],
    output: Path,
) -> None:
    whole = overview.whole
    assert whole
    audits, judged = {path.stem: read_table(path) for path in audit}, read_json(verdicts)
    summary = summarise(judged, scope := widest_scope(overview, judged))
    findings = [
        replace(finding, subject=with_labels(finding.subject, whole.labels))
        for finding in collect(findings_of_jobs, subjects)  # before this job adds its cautions
    ]
    shown_tables = [
        table_exhibit(view, tables, readings[view.name], overview.comparable_with_paper)
        for view in tables
    ]
    shown_figures = [
        figure_exhibit(view, figures, *files)
        for view, *files in zip(figures, images, pdfs, figure_data, strict=True)
    ]
    prompts = audits.get("prompts", pd.DataFrame()).drop_duplicates()
    page = _template().render(
        overview=overview,
        summary=summary,
        opening=opening_of(summary, whole, readings[whole.name]),
        opening_figure=_opening_figure(shown_figures),
        unit_of_imported=UNIT,
        tests_the_paper=any(row["cells"] for row in judged),
        findings=findings if shows_text else list(map(without_quoted, findings)),
        severities=SEVERITIES,
        prompts=plain_table("", prompts) if len(prompts) else None,
        claims=list(verdict_list(judged, overview, {"table": tables, "figure": figures})),
        stances=stances(judged, scope),
        tables=shown_tables,
        figures=shown_figures,
        by_name={exhibit.view.name: exhibit for exhibit in shown_tables + shown_figures},
        samples=list(samples_of(samples, whole)) if shows_text else [],
        audit={
            title: replace(table, labels=whole.labels)
            for title, table in audit_tables(audits, shows_text).items()
        },
        glossary=glossary(),
        records=_records(audits, provenance),
        provenance=read_json(provenance),
        packages={path.stem: read_table(path).to_dict("records") for path in packages},
    )
    write_text(output, page)
