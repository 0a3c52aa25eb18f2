from dataclasses import replace

import numpy as np
import pytest

from isomt.corpus.preparing.assembly import assemble_pair
from isomt.corpus.preparing.settings import Sampling
from isomt.corpus.sampling import Sample
from isomt.errors import IsomtError
from isomt.storage import bitext
from isomt.storage.files import read_json, write_json


@pytest.fixture
def assemble(tmp_path):
    def assemble(
        corpora, reverse=(False, False), size_of=None, balance=True, pivot=None, most=None, **more
    ):
        texts, records = (
            [tmp_path / f"{pair}.{end}" for pair in corpora] for end in ("zst", "json")
        )
        for text, record, pairs in zip(texts, records, corpora.values(), strict=True):
            write_json(record, {"pairs": bitext.write_pairs(text, pairs)})
        write_json(tmp_path / "other.json", {"pairs": size_of})
        bitext.write_pairs(tmp_path / "scored", more.pop("scored", []))
        results = []
        for pair in corpora:
            sampling = Sampling(list(corpora), pair, list(reverse), balance, pivot, most, 0)
            sampling = replace(sampling, **more)
            outputs = (tmp_path / "out", tmp_path / "out.json", size_of and tmp_path / "other.json")
            inputs = texts, records, [tmp_path / "scored"]
            assemble_pair(*inputs, sampling, {"experiment": "e"}, *outputs)
            results.append(list(bitext.read_pairs(tmp_path / "out")))
        return results

    return assemble


def numbered(count, language):
    return [(f"en{n}", f"{language}{n}") for n in range(count)]


@pytest.mark.parametrize("size", [1, 1000, 1_499_999])
def test_a_sample_is_exact_and_even(size):
    held = Sample(1_500_000, size, 3).holds(np.arange(1_500_000))
    assert held.sum() == size
    assert size == 1 or held[:750_000].sum() / size == pytest.approx(0.5, abs=0.05)


def test_pairs_are_balanced_and_a_small_set_lies_inside_a_large_one(assemble):
    corpora = {"en-ru": numbered(500, "ru"), "en-zh": numbered(200, "zh")}
    large, small = assemble(corpora), assemble(corpora, size_of=50)
    assert [len(rows) for rows in large + small] == [200, 200, 50, 50]
    assert set(small[0]) < set(large[0]) < set(corpora["en-ru"])
    assert assemble(corpora, balance=False) == list(corpora.values())
    with pytest.raises(IsomtError, match="size_of asks for 300"):
        assemble(corpora, size_of=300)


def test_multiparallel_joins_kth_occurrence_with_kth(assemble):
    russian = [("a", "а1"), ("b", "б"), ("a", "а2"), ("a", "а3"), ("c", "в")]
    german = [("c", "C"), ("a", "A1"), ("d", "D"), ("a", "A2")]
    assert assemble({"en-ru": russian, "en-de": german}, pivot="en") == [
        [("a", "а1"), ("a", "а2"), ("c", "в")],
        [("c", "C"), ("a", "A1"), ("a", "A2")],
    ]


def test_a_multiparallel_sample_stays_multiparallel_in_either_direction(assemble):
    corpora = {"en-ru": numbered(300, "ru"), "de-en": numbered(400, "de")[100:][::-1]}
    russian, german = assemble(corpora, (False, True), pivot="en", most=40)
    assert len(russian) == 40
    assert {english for english, _ in russian} == {english for _, english in german}


def test_disjoint_pairs_share_no_source_and_lose_none(assemble):
    german = [*numbered(400, "de"), ("en7", "again"), ("only here", "nur hier")]
    corpora = {"en-de": german, "en-cs": numbered(400, "cs")[::-1], "en-fr": numbered(200, "fr")}
    settings = {"reverse": [False] * 3, "disjoint_in": ["en"] * 3}
    dealt = assemble(corpora, balance=False, **settings)
    sources = [{source for source, _ in rows} for rows in dealt]
    assert sum(map(len, sources)) == len(set.union(*sources)) == 401
    assert (("en7", "again") in dealt[0]) == (("en7", "de7") in dealt[0])
    assert [len(rows) for rows in dealt] == pytest.approx([168, 167, 67], abs=25)
    assert [len(rows) for rows in assemble(corpora, **settings)] == [len(dealt[2])] * 3
    assert assemble(corpora, balance=False, seed=1, **settings)[0] != dealt[0]


@pytest.mark.parametrize("sharing", [{}, {"pivot": "en"}, {"disjoint_in": ["en", "en"]}])
def test_no_pair_trains_on_a_scored_sentence_and_all_stay_as_large(assemble, tmp_path, sharing):
    corpora = {"en-ru": numbered(300, "ru"), "en-zh": numbered(300, "zh")}
    scored = [*numbered(20, "de"), *((f"ru{row}", "reversed") for row in range(20, 50))]
    russian, chinese = assemble(corpora, scored=scored, **sharing)
    assert {side for pair in russian + chinese for side in pair}.isdisjoint(sum(scored, ()))
    assert len(russian) == len(chinese) and read_json(tmp_path / "out.json")["held_out"] > 0
    assert len(russian) == 250 or "disjoint_in" in sharing
    if "pivot" in sharing:
        assert [source for source, _ in russian] == [source for source, _ in chinese]


def test_a_sample_without_a_scored_sentence_stays_as_it_was(assemble, capsys):
    corpora = {"en-ru": numbered(300, "ru"), "en-zh": numbered(300, "zh")}
    before = assemble(corpora, most=50)
    undrawn = [pair for pair in corpora["en-ru"] if pair not in before[0]]
    assert assemble(corpora, most=50, scored=undrawn[:100]) == before
    assert "e en-zh: 100 of 300 pairs are kept out of training" in capsys.readouterr().err
    with pytest.raises(IsomtError, match="every training pair of en-ru has a sentence"):
        assemble(corpora, scored=corpora["en-ru"])
