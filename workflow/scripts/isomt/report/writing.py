"""The jobs that write one table or figure."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from isomt.inference.compared import Readings
from isomt.inference.comparisons import View
from isomt.report.formats import Table, as_markdown, plain_table
from isomt.report.latex import as_latex
from isomt.report.panels import notice
from isomt.report.results import Results
from isomt.report.views import figure_kinds, table_kinds
from isomt.report.views.learning import learning_panels
from isomt.storage.files import write_text
from isomt.storage.frames import as_tsv, read_table
from isomt.storage.left_out import LeftOut


def table_of(view: View, readings: Readings) -> Table:
    kind = table_kinds()[view.kind]
    try:
        return replace(kind.make(Results(view, readings)), labels=view.labels)
    except LeftOut as reason:
        return plain_table(str(reason), pd.DataFrame(columns=["experiment"]))


def files_of_table(table: Table, name: str) -> dict[str, str]:
    """By their suffixes."""
    return {"tex": as_latex(table, name), "md": as_markdown(table), "tsv": as_tsv(table.frame)}


def write_table(view: View, readings: Readings, tsv: Path, markdown: Path, latex: Path) -> None:
    files = files_of_table(table_of(view, readings), view.name)
    for suffix, path in {"tsv": tsv, "md": markdown, "tex": latex}.items():
        write_text(path, files[suffix])


def draw_figure(view: View, readings: Readings, png: Path, pdf: Path, tsv: Path) -> None:
    kind = figure_kinds()[view.kind]
    try:
        drawing = kind.make(Results(view, readings))
    except LeftOut as reason:
        drawing = notice(str(reason), pd.DataFrame(columns=["setting"]))
    drawing.finish(view.labels)
    drawing.save(png)
    drawing.save(pdf)
    write_text(tsv, as_tsv(drawing.data.rename(columns={"setting": "experiment"})))


def draw_learning_curve(history: Path, output: Path) -> None:
    measures = {
        "train_loss": "training loss",
        "loss": "validation loss",
        "bleu": "BLEU",
        "chrf": "chrF",
    }
    learning_panels(read_table(history), measures).save(output)
