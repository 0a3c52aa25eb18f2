"""Copying the source, and looking up the nearest training sentence."""

import pandas as pd
import pytest

from isomt.corpus.preparing import lookup
from isomt.inference.comparisons import View
from isomt.inference.scores import Scores
from isomt.report.baselines import unbeaten_baselines
from isomt.storage import bitext

TRAINING = {
    "The cat is on the mat in the house.": "cat",
    "Two brown dogs run outside.": "dogs",
    "打开一个新的窗口": "window",
    "保存当前的文件": "file",
    "वह किताब पढ़ता है": "book",
    "वह कुत्ता देखता है": "dog",
}


@pytest.mark.parametrize(
    ("source", "found"),
    [("The DOGS run!", "dogs"), ("请保存文件", "file"), ("कुत्ता", "dog"), ("unheard-of", "cat")],
)
def test_the_nearest_sentence_shares_the_rarest_words_in_any_script(tmp_path, source, found):
    size = bitext.write_pairs(tmp_path / "train", TRAINING.items())
    assert lookup.look_up(tmp_path / "train", size, [source]) == [found]


def test_only_a_sample_of_a_large_training_set_is_searched(tmp_path, monkeypatch):
    monkeypatch.setattr(lookup, "MOST_PAIRS", 100)
    monkeypatch.setattr(lookup, "_COSINES_AT_ONCE", 700)
    words = [f"w{row}" for row in range(1000)]
    size = bitext.write_pairs(tmp_path / "train", zip(words, words, strict=True))
    found = lookup.look_up(tmp_path / "train", size, words)
    rows = [row for row, word in enumerate(words) if found[row] == word]
    assert len(rows) == 100 and 30 < sum(row < 500 for row in rows) < 70


def words_about(**bleu_by_model):
    place = {"setting": "e", "group": "g", "pair": "en-de", "seed": "1"}
    rows = [
        place | {"model": model, "weights": model, "metric": metric, "value": value}
        for model, values in bleu_by_model.items()
        for metric, value in zip(("bleu", "bleu_copy", "bleu_lookup"), values, strict=False)
    ]
    return unbeaten_baselines(Scores.without_noise(pd.DataFrame(rows), View("", "", [], {}, [])))


def test_a_model_that_does_not_beat_both_is_named():
    assert words_about(bi=(30, 1, 8), multi=(8.1, 1, 8), imported=(2, 1)) == ""
    words = words_about(bi=(30, 1, 8), multi=(5, 1, 8), imported=(1, 1))
    assert words.startswith("2 of 3 models translate no better than a baseline")
    assert "multi on en-de in e has BLEU 5.0, where looking up the nearest" in words
    assert "imported on en-de in e has BLEU 1.0, where copying the source has 1.0" in words
