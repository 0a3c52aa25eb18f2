"""Text that a spreadsheet would run as a formula stays text, and our readers give it back."""

import csv
import io

import pandas as pd
import pytest

import isomt
from isomt.report.joining import join_tables
from isomt.storage.files import read_tsv, write_tsv
from isomt.storage.frames import as_tsv, read_table

FORMULAS = ["=1+1", "+1+1", "-1+1", "- Yes.", "@SUM(A1)", " =1+1", "\t=1+1", '=A1&"x"', "＝1+1"]
MARKED_ALREADY = ["'=1+1", "''-1", "'-5"]
HARMLESS = ["'tis so", "a=b", "'", "", "-5", "-0.25", "+1.5e-07", "-.5", "-inf"]
TEXTS = FORMULAS + MARKED_ALREADY + HARMLESS
AS_WRITTEN = [f"'{text}" for text in FORMULAS + MARKED_ALREADY] + HARMLESS


def by_rows(path):
    write_tsv(path, ["text", "value"], ({"text": text, "value": -1.5} for text in TEXTS))


def by_frame(path):
    path.write_text(as_tsv(pd.DataFrame({"text": TEXTS, "value": -1.5})))


def by_joining(path):
    by_rows(piece := path.with_name("piece.tsv"))
    join_tables([piece], path)


@pytest.mark.parametrize("write", [by_rows, by_frame, by_joining])
def test_no_cell_opens_a_formula_and_every_reader_gives_back_the_text(write, tmp_path):
    write(path := tmp_path / "metrics.tsv")
    cells = list(csv.reader(io.StringIO(path.read_text()), delimiter="\t"))
    assert cells == [["text", "value"], *([text, "-1.5"] for text in AS_WRITTEN)]
    assert [row["text"] for row in read_tsv(path)] == TEXTS
    for frame in (read_table(path), isomt.load(tmp_path).metrics):
        assert list(frame["text"].fillna("")) == TEXTS
        assert list(frame["value"]) == [-1.5] * len(TEXTS)


def test_headers_and_categories_are_text_too_and_missing_numbers_stay_empty(tmp_path):
    frame = pd.DataFrame(
        {"=name": pd.Categorical(["=a", "b"]), "count": pd.array([-1, None], "Int64")}
    )
    assert as_tsv(frame) == "'=name\tcount\n'=a\t-1\nb\t\n"
    (path := tmp_path / "table.tsv").write_text(as_tsv(frame))
    assert list(read_table(path)) == list(read_tsv(path)[0]) == ["=name", "count"]
