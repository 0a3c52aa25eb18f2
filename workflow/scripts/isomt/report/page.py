"""report.html: one file that needs no network."""

import base64
from pathlib import Path

import jinja2
import pandas as pd

from isomt.files import read_json, write_text
from isomt.report import figures as figure_kinds
from isomt.report import tables as table_kinds
from isomt.report.formats import Column, Table
from isomt.report.scores import PAPER_RESULTS, paper_view, read_table
from isomt.specs import Json, Overview, View

_KEYS = ["experiment", "group", "pair", "system"]
_REJECTED_A_STEP = 2


def _paper_values(view: View, table: Table) -> dict[tuple[int, str], str]:
    """The paper's value for each cell, where it has a table of this name with the same row."""
    published = paper_view(view.name)
    if view.kind != "scores" or not published.evaluations:
        return {}
    paper = table_kinds.scores_table(published, [PAPER_RESULTS])
    theirs = {tuple(paper.frame.loc[row, _KEYS]): row for row in paper.rows}
    return {
        (row, column.key): paper.text(theirs[key], column)
        for row in table.rows
        if (key := tuple(table.frame.loc[row, _KEYS])) in theirs
        for column in table.columns
        if column.format and column.key in paper.frame
    }


def _inputs_of(view: View, scores: list[Path]) -> list[Path]:
    if view.kind != "sizes":
        return scores
    records = {path: read_json(path) for path in scores if path.suffix == ".json"}
    experiments, sets = (
        {tuple(it[span]) for it in view.evaluations} for span in (slice(1), slice(1, 3))
    )
    return [
        path
        for path, it in records.items()
        if (it.get("corpus"), it.get("split")) in sets
        or ((it.get("experiment"),) in experiments and it["group"] in view.groups)
    ]


def _table(view: View, scores: list[Path]) -> Json:
    table = table_kinds.KINDS[view.kind](view, _inputs_of(view, scores))
    return {"name": view.name, "table": table, "paper": _paper_values(view, table)}


def _figure(view: View, image: Path) -> Json:
    caption = " ".join(str(figure_kinds.KINDS[view.kind].__doc__).split())
    if view.kind not in ("illustration", "learning"):
        caption += f" {table_kinds.evaluated_on(view)}"
    data = image.read_bytes()
    pixels = int.from_bytes(data[16:20], "big")  # the width, in a PNG's header
    return {
        "name": view.name,
        "caption": caption,
        "png": base64.b64encode(data).decode(),
        "width": pixels * 0.7,
    }


def _plain(
    caption: str, frame: pd.DataFrame, formats: dict[str, str] | None = None, blocks: int = 1
) -> Table:
    formats = formats or {}
    frame = frame.astype(dict.fromkeys(formats, float)).reset_index(drop=True)
    columns = [Column(key, key.replace("_", " "), formats.get(key)) for key in frame]
    return Table(caption, columns, frame, blocks_by=tuple(frame.columns[:blocks]))


def _removed_by_step(steps: pd.DataFrame) -> pd.DataFrame:
    """Over all parts. A reason for dropping lines is listed only for the parts that had one."""
    pair = ["corpus", "pair"]
    steps = steps.astype({"pairs_in": int, "pairs_out": int})
    totals = steps.groupby([*pair, "step"], sort=False)[["pairs_in", "pairs_out"]].sum()
    removed = totals["pairs_in"] - totals["pairs_out"]
    read = totals["pairs_in"].groupby(pair).transform("first")
    left = read - removed.groupby(pair).cumsum()
    return pd.DataFrame({"removed": removed, "left": left}).reset_index()


def _audit_tables(files: dict[str, pd.DataFrame]) -> list[Table]:
    if "filtering" not in files:  # nothing was trained
        return []
    rejected = (
        files["rejected"].groupby(["corpus", "pair", "step"], sort=False).head(_REJECTED_A_STEP)
    )
    shares = {"overlap": ".0%", "token_ratio": ".2f"}
    vocabulary = files["vocabulary"][
        ["experiment", "group", "dev", "split", "pair", *shares, "warnings"]
    ]
    return [
        _plain(
            "Pairs removed by each step; audit/filtering.tsv has each part.",
            _removed_by_step(files["filtering"]),
            dict.fromkeys(("removed", "left"), ",.0f"),
            2,
        ),
        _plain(
            "A sample of rejected pairs; audit/rejected.tsv has more.",
            rejected.drop(columns="part"),
            blocks=2,
        ),
        _plain(
            "Evaluation pairs with a side that occurs in the training data.",
            files["overlap"],
            blocks=2,
        ),
        _plain(
            "The share of each bi vocabulary in its multi one, and multi's tokens over bi's.",
            vocabulary,
            shares,
            2,
        ),
    ]


def _samples(paths: list[Path]) -> list[Json]:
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


def write_report(
    overview: Overview,
    tables: list[View],
    figures: list[View],
    scores: list[Path],
    images: list[Path],
    claims: Path,
    samples: list[Path],
    audit: list[Path],
    packages: list[Path],
    provenance: Path,
    output: Path,
) -> None:
    """Write the page: verdicts, tables, figures, samples, the data audit and provenance."""
    audits = {path.stem: read_table(path) for path in audit}
    runs = provenance.with_name("runs.tsv")  # written at each start, so not an input
    signatures = audits["signatures"][["pair", "metric", "signature"]].drop_duplicates()
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("page.html").render(
        overview=overview,
        claims=read_table(claims).to_dict("records"),
        tables=[_table(view, scores) for view in tables],
        figures=[_figure(view, image) for view, image in zip(figures, images, strict=True)],
        samples=_samples(samples),
        audit=_audit_tables(audits),
        records=[
            _plain("sacrebleu's signatures.", signatures),
            *([_plain("Each start of the workflow.", read_table(runs))] if runs.exists() else []),
        ],
        provenance=read_json(provenance),
        packages={path.stem: read_table(path).to_dict("records") for path in packages},
    )
    write_text(output, page)
