"""report.html: one file that needs no network."""

import base64
from dataclasses import replace
from pathlib import Path

import jinja2
import pandas as pd

from isomt.inference.compared import Readings
from isomt.inference.comparisons import Overview, View
from isomt.inference.paper import published_scores
from isomt.jobs.findings import SEVERITIES, collect, warn
from isomt.report import cautions, imported_summary
from isomt.report.audit_tables import audit_tables
from isomt.report.baselines import unbeaten_baselines
from isomt.report.formats import Table, plain_table
from isomt.report.results import Results, evaluated_on
from isomt.report.summary import describe_data, stances, summarise
from isomt.report.verdict_list import anchor_of, verdict_list
from isomt.report.views import figure_kinds
from isomt.report.views.scores import scores_table, table_of_scores
from isomt.report.writing import table_of
from isomt.specs import Json
from isomt.storage.files import read_json, write_text
from isomt.storage.frames import read_table
from isomt.storage.left_out import LeftOut, present

_KEYS = ["experiment", "group", "pair", "system"]


def _paper_values(view: View, table: Table) -> dict[tuple[int, str], str]:
    """The paper's value for each cell, where it has a table of this name with the same row."""
    published = published_scores(view.name)
    if view.kind != scores_table.name or table.frame.empty or not published:
        return {}
    paper = replace(table_of_scores(published), within_noise=set())  # it gives no intervals
    paper_rows = {tuple(paper.frame.loc[row, _KEYS]): row for row in paper.rows}
    columns = [column for column in table.columns if column.format and column.key in paper.frame]
    values: dict[tuple[int, str], str] = {}
    for row in table.rows:
        if (key := tuple(table.frame.loc[row, _KEYS])) in paper_rows:
            values |= {(row, column.key): paper.text(paper_rows[key], column) for column in columns}
    return values


def _table(view: View, readings: Readings) -> Json:
    table = table_of(view, readings)
    return {
        "name": view.name,
        "kind": view.kind,
        "table": table,
        "paper": _paper_values(view, table),
    }


def _figure(view: View, image: Path) -> Json:
    kind, png = figure_kinds()[view.kind], image.read_bytes()
    shows_an_evaluation = bool(set(kind.reads) - {"history"})
    pixels = int.from_bytes(png[16:20], "big")  # the width, in a PNG's header
    return {
        "name": view.name,
        "caption": f"{kind.caption} {evaluated_on(view)}" if shows_an_evaluation else kind.caption,
        "png": base64.b64encode(png).decode(),
        "width": pixels * 0.66,
    }


def _samples(paths: list[Path]) -> list[Json]:
    if not (paths := present(paths)):
        return []
    frame = pd.concat(map(read_table, paths))
    frame = frame[frame["seed"] == frame.groupby("experiment")["seed"].transform("first")]
    by_set = frame.groupby(["experiment", "group", "pair", "dev", "split"], sort=False)
    return [
        {
            "title": "{}, {}, {} on {} ({})".format(*key),
            "sentences": [rows.to_dict("records") for _, rows in of_set.groupby("row", sort=False)],
        }
        for key, of_set in by_set
    ]


def _widest_scope(overview: Overview, judged: list[Json]) -> str:
    """The one with the most models, by which the summary goes; of equals, on their own dev sets."""
    tested = (row for row in judged if row["claim"] == "decoder_isoscore" and row["models"])
    models = {row["scope"]: row["models"] for row in tested}
    if overview.together and overview.together.name in models:
        return overview.together.name
    home_sets = set(overview.whole.evaluated if overview.whole else [])
    on_home_sets = {
        scope.name for scope in overview.scopes if home_sets.issuperset(scope.evaluated)
    }
    return str(max(models, key=lambda name: (models[name], name in on_home_sets), default=""))


def _about_the_main_models(view: View, readings: Readings, views: dict[str, list[View]]) -> Json:
    try:
        results = Results(view, readings)
    except LeftOut as reason:
        return {"unbeaten": "", "data": [str(reason)], "cautions": [], "imported": []}
    if unbeaten := unbeaten_baselines(results.scores):
        warn("BLEU", unbeaten)
    held = cautions.cautions(results)
    for caution in held:
        warn(caution.headline, caution.detail)
    return {
        "unbeaten": unbeaten,
        "data": list(describe_data(results, view.labels)),
        "imported": list(imported_summary.summarise_imported(results.scores)),
        "cautions": [(caution, anchor_of(caution.shown_in, views)) for caution in held],
    }


def write_report(
    overview: Overview,
    tables: list[View],
    figures: list[View],
    readings: dict[str, Readings],
    images: list[Path],
    verdicts: Path,
    samples: list[Path],
    audit: list[Path],
    packages: list[Path],
    provenance: Path,
    findings_of_jobs: Path,
    subjects: dict[str, list[str]],
    output: Path,
) -> None:
    """Write the page: summary, verdicts, tables, figures, samples, audit and provenance."""
    audits = {path.stem: read_table(path) for path in audit}
    judged, views = read_json(verdicts), {"table": tables, "figure": figures}
    scope = _widest_scope(overview, judged)
    found = collect(findings_of_jobs, subjects)  # before this job adds its cautions to them
    assert overview.whole
    starts = provenance.with_name("runs.tsv")  # written at each start, so not an input
    signatures = audits.get("signatures", pd.DataFrame())
    signatures = signatures.reindex(columns=["pair", "metric", "signature"]).drop_duplicates()
    records = {"How each score was computed, or why it was not.": signatures}
    records |= {"Each start of the workflow.": read_table(starts)} if starts.exists() else {}
    prompts = audits.get("prompts", pd.DataFrame()).drop_duplicates()
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("page.html").render(
        overview=overview,
        summary=summarise(judged, scope),
        **_about_the_main_models(overview.whole, readings[overview.whole.name], views),
        unit_of_imported=imported_summary.UNIT,
        tests_the_paper=any(row["cells"] for row in judged),
        findings=found,
        severities=SEVERITIES,
        prompts=plain_table("The prompts that the models read.", prompts) if len(prompts) else None,
        claims=list(verdict_list(judged, overview, views)),
        stances=stances(judged, scope),
        tables=[_table(view, readings[view.name]) for view in tables],
        figures=[_figure(view, image) for view, image in zip(figures, images, strict=True)],
        samples=_samples(samples),
        audit=[replace(table, labels=overview.whole.labels) for table in audit_tables(audits)],
        records=[plain_table(caption, rows) for caption, rows in records.items() if len(rows)],
        provenance=read_json(provenance),
        packages={path.stem: read_table(path).to_dict("records") for path in packages},
    )
    write_text(output, page)
