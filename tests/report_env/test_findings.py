"""docs/findings.md says what its committed metrics say."""

import re
from dataclasses import astuple

import pandas as pd
import pytest
from scipy import stats

from findings import DOCS, collect, grid, measured
from findings.answers import SCORE, Contrast, answers, exploratory
from findings.measured import Models, cells_at_equal_quality, committed, gap
from findings.tables import _LEVELLED_OFF, with_current_tables
from isomt.inference.replicates import over_seeds
from isomt.storage.files import read_tsv

PAGE = (DOCS / "findings.md").read_text()


def test_the_tables_are_those_of_the_metrics():
    assert with_current_tables(re.sub(r"(?m)^\|.*\n", "", PAGE)) == PAGE, "run `make findings`"


def test_each_figure_in_the_text_is_that_of_the_row_that_it_speaks_of():
    def effect(row):
        (size,) = re.findall(rf"(?m)^\| {re.escape(row)} \| [+-]([\d.]+)", PAGE)
        return size

    bleu = [float(score) for score in re.findall(r"(?m)^\| en-\w+ \| [\w -]+ \| ([\d.]+)", PAGE)]
    ru_zh, de_uk = effect("ru-zh: the gap"), effect("de-uk: the gap")
    moved = effect("Moved: change in the decoder's gap")
    cipher = effect("Russian's drop beside a cipher")
    at_equal_size = effect("Russian: the cipher's drop at equal parameters")
    offsets = effect("Offsets removed, minus random: a pair's score")
    text = " ".join(re.sub(r"(?m)^\|.*\n", "", PAGE).split())
    for sentence in (
        f"Their BLEU is {min(bleu)} to {max(bleu)}",
        f"the tag takes {moved} of an IsoScore gap of {ru_zh}",
        f"lies within {astuple(SCORE)[1]} of it",
        f"gains under {_LEVELLED_OFF} nats",
        f"{ru_zh} for ru-zh and {de_uk} for de-uk",
        f"Russian drops {at_equal_size} and not {cipher}",
        f"The gain of {offsets} is",
    ):
        assert sentence in text
        text = text.replace(sentence, "")
    assert not re.findall(r"\d\.\d+", text)


@pytest.mark.parametrize("group", ["ru-zh", "de-uk"])
def test_the_gaps_are_those_that_the_workflow_wrote(group):
    written = committed("comparisons").set_index(["experiment", "compared", "baseline", "side"])
    effects = written.loc[group, "main/bi", "main/multi", "decoder"].set_index("metric")["effect"]
    assert gap(group=group).mean() == pytest.approx(effects["isoscore_debiased"], abs=1e-5)
    at_equal_quality = cells_at_equal_quality(Models("multi", group=group)).stack().mean()
    assert at_equal_quality == pytest.approx(effects["isoscore_at_equal_quality"], abs=1e-4)


def test_an_interval_is_students_over_all_eight_seeds():
    seeds = gap()
    assert list(seeds.index) == [*range(1, 9)]
    direct = stats.ttest_1samp(seeds, 0).confidence_interval()
    assert over_seeds(seeds).interval == pytest.approx(direct)


def test_the_first_question_alone_leaves_the_other_tables_empty(monkeypatch):
    def of_the_main_models(name):
        rows = committed(name)
        return rows[rows["variant"] == "main"] if "variant" in rows else rows

    monkeypatch.setattr(measured, "committed", of_the_main_models)
    page = with_current_tables(PAGE)
    assert "| ru-zh: the gap |" in page
    assert "<!-- remedies -->\n\n" in page and "<!-- capacities -->\n\n" in page


def test_answers_follow_the_plan():
    def around(mean, spread):
        return lambda: pd.Series([mean - spread, mean + spread] * 4)

    contrasts = {
        Contrast("clear", around(-0.1, 0.01)): "yes ✓",
        Contrast("lost to the correction", around(0.07, 0.07)): "yes",
        Contrast("nothing", around(0, 0.01)): "no",
        Contrast("too noisy", around(0, 0.1)): "unsettled",
        exploratory("unplanned", around(0.1, 0.01)): "exploratory",
    }
    rows = answers([*contrasts, Contrast("not run", Models("bi", "never-trained"))])
    assert {contrast: row["Answer"] for contrast, row in rows.items()} == contrasts


def test_collecting_keeps_other_questions_and_refuses_other_models(tmp_path, monkeypatch):
    monkeypatch.setattr(collect, "DOCS", tmp_path)
    (tmp_path / "gap").mkdir()

    def add(**scores):
        rows = pd.DataFrame(scores.items(), columns=["variant", "decoder"])
        collect.add_rows("scores", rows, ["variant"])

    add(main=0.4, first=0.3)
    add(main=0.4, second=0.2)
    with pytest.raises(SystemExit, match="of other models"):
        add(main=0.41)
    stored = pd.read_csv(tmp_path / "gap/scores.tsv", sep="\t", index_col=0)["decoder"]
    assert stored.to_dict() == {"first": 0.3, "main": 0.4, "second": 0.2}


@pytest.mark.parametrize("study", grid.SCOPES)
def test_the_mini_studies_verdicts_are_those_of_their_metrics(study):
    stored = read_tsv(DOCS / study / "claims.tsv")
    for row, written in zip(grid.claim_rows(study), stored, strict=True):
        assert row["verdict"] == written["verdict"]
        assert row["effect"] == pytest.approx(float(written["effect"]))
