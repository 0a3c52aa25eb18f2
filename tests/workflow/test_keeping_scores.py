"""tools/keep_scores.py, on the tiny study."""

import pytest

import keep_scores
from isomt.errors import IsomtError
from isomt.storage.files import read_tsv


@pytest.fixture
def kept(finished, tmp_path, monkeypatch):
    monkeypatch.setattr(keep_scores, "_SPLIT", "dev")  # the tiny study has no test set
    keep_scores.keep(finished.results, tmp_path)
    return tmp_path


def contents(folder):
    return {path: path.read_text() for path in folder.rglob("*.tsv")}


def test_the_rows_are_the_studys_and_a_second_copy_adds_none(finished, kept):
    rows, of_study = read_tsv(kept / "scores/seed1.tsv"), finished.table("metrics.tsv")
    assert {"bleu", "isoscore_debiased"} < {row["metric"] for row in rows}
    assert all(row in of_study for row in rows)
    systems = {row["system"] for row in read_tsv(kept / "trainings.tsv")}
    assert systems == {"multi", "bi.en-ru", "bi.en-zh"}
    before = contents(kept)
    keep_scores.keep(finished.results, kept)
    assert contents(kept) == before


def test_a_score_that_was_seen_is_never_replaced(finished, kept):
    path = kept / "scores/seed1.tsv"
    value = next(row["value"] for row in read_tsv(path) if row["metric"] == "isoscore")
    path.write_text(path.read_text().replace(value, "0.123"))
    before = contents(kept)
    with pytest.raises(IsomtError, match="other values"):
        keep_scores.keep(finished.results, kept)
    assert contents(kept) == before


def test_a_seed_stays_on_one_machine(finished, kept):
    with (kept / "trainings.tsv").open("a") as record:
        record.write("other\tg\tmain\tmulti\t1\telsewhere\tbf16\t1.0\t8\t8\t0.01\n")
    with pytest.raises(IsomtError, match="seed 1 are from several machines"):
        keep_scores.keep(finished.results, kept)
