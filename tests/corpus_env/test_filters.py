from contextlib import nullcontext
from dataclasses import replace
from functools import partial

import polars as pl
import pytest

from isomt.corpus.filtering.fit_identifier import fit_identifier
from isomt.corpus.filtering.fitting_text import Fitting
from isomt.corpus.filtering.identifier import LanguageIdentifier
from isomt.corpus.filtering.shards import frame_of
from isomt.corpus.filtering.steps import Shard, known_steps
from isomt.corpus.filtering.steps.length import SubwordCounter
from isomt.corpus.preparing.overlap import audit_overlap
from isomt.corpus.preparing.vocabulary import load, train_length_model
from isomt.corpus.reading.evaluation_sets import join_evaluation_set
from isomt.corpus.reading.swaps import NamedPart, check_sides
from isomt.errors import IsomtError
from isomt.specs import Language
from isomt.storage import bitext
from isomt.storage.files import read_tsv
from support.filtering import paper_rules, run_filters, without_a_filter
from support.text import CORPORA, DE, EN, RU, ZH, clean_pairs, lid_176, noisy_pairs

GOOD = ("Select the table that you want to copy.", "Выберите таблицу, которую нужно скопировать.")
DEV = ("This sentence is in the dev set.", "Это предложение есть в проверочном наборе.")
RULES = paper_rules(EN, RU)


def rejected(step, pairs, languages=(EN, RU), **models):
    shard = Shard(list(languages), frame_of([DEV]), list, **models)
    return known_steps()[step](shard, RULES.steps[step]).rejects(frame_of(pairs))


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    bitext.write_pairs(folder / "text", noisy_pairs("train", "ru", 4000))
    train_length_model([folder / "text"], 2000, folder, folder / "length.model")
    return folder / "length.model", lid_176()


@pytest.mark.parametrize(
    ("step", "pair"),
    [
        ("punctuation", ("Open the file" + "." * 20, "Откройте этот файл" + "." * 20)),
        ("duplicate", GOOD),
        ("dev_overlap", ("Another sentence that says the same.", DEV[1])),
        ("script", ("Now open the file that is named here.", "Откройте файл sampledocumentname")),
        ("length", ("Open the file.", " ".join([GOOD[1]] * 4))),
        ("length", (" ".join([GOOD[0]] * 30), " ".join([GOOD[1]] * 30))),
        ("language", (GOOD[0], "Виберіть таблицю, яку потрібно скопіювати.")),
    ],
)
def test_each_step_alone_rejects_a_line(tmp_path, models, step, pair):
    result = run_filters(tmp_path, [[GOOD, pair]], RULES, models, [DEV])
    assert (result.kept, result.rejected) == ([GOOD], {step: 1})
    assert (result.examples[0]["step"], result.examples[0]["source"]) == (step, pair[0][:300])
    loaded = {"length_model": models[0], "identifier": LanguageIdentifier(models[1], [EN, RU])}
    others = set(RULES.steps) - {step, "duplicate"}
    assert [other for other in others if rejected(other, [pair], **loaded)[0]] == []


def test_the_log_counts_from_the_files_rows(tmp_path, capsys):
    run_filters(tmp_path, [[GOOD]], RULES, dropped={"empty_side": 9})
    assert "kept 1 of 10; dropped in reading 9 empty side; rejected" in capsys.readouterr().err


def test_half_is_not_over_half():
    rows = [("ab$+", "да"), ("a$+", "да"), ("ab", "даab"), ("ab", "даabc"), ("1", "2")]
    assert rejected("punctuation", rows).tolist() == [False, True, False, False, False]
    assert rejected("script", rows).tolist() == [False, False, False, True, False]


def test_subword_counts_by_word_are_the_sentences_counts(models):
    sentences = [
        side for pair in noisy_pairs("dev", "zh") + noisy_pairs("dev", "ru") for side in pair
    ]
    expected = [len(ids) for ids in load(models[0]).encode(sentences)]
    assert SubwordCounter(models[0]).count(pl.Series(sentences)).tolist() == expected


def test_any_number_of_shards_gives_the_same_result(tmp_path, models):
    pairs = noisy_pairs("train", "ru", 3000)
    parts = [pairs[:2000], pairs[1500:]]
    one, many = (
        run_filters(tmp_path, parts, RULES, models, pairs[:9], shards) for shards in (1, 16)
    )
    assert one == many
    assert len(one.kept) + sum(one.rejected.values()) == 3500
    kept = set(one.kept)
    assert one.kept == [pair for pair in dict.fromkeys(pairs) if pair in kept]


def test_empty_shards_and_odd_text_pass_unharmed(tmp_path):
    pairs = [('"a', "#б"), ("NA", "null"), ("1", "\\N")]
    assert run_filters(tmp_path, [pairs], without_a_filter(EN, RU), shards=16).kept == pairs


@pytest.mark.parametrize(("language", "step"), [(RU, "script"), (DE, "language")])
def test_one_swapped_part_is_an_error(tmp_path, models, language, step):
    pairs = clean_pairs("train", language.code, 400)
    parts = [pairs[:350], [pair[::-1] for pair in pairs[350:]]]
    with pytest.raises(IsomtError, match=f"the {step} filter rejects .* of part1 .* swapped"):
        run_filters(tmp_path, parts, paper_rules(EN, language), (None, models[1]), max_rejected=0.9)
    assert not (tmp_path / "kept.zst").exists()


def test_a_small_corpus_without_spaces_keeps_its_good_pairs(tmp_path):
    pairs = clean_pairs("train", "zh", 400)
    bitext.write_pairs(tmp_path / "text", pairs)
    train_length_model([tmp_path / "text"], 16_000, tmp_path, tmp_path / "length.model")
    assert rejected("length", pairs, (EN, ZH), length_model=tmp_path / "length.model").mean() < 0.02


def test_a_swapped_part_is_an_error_without_any_filter(tmp_path):
    pairs = clean_pairs("train", "ru", 100)
    with pytest.raises(IsomtError, match="part1: by their scripts, the sides are swapped"):
        run_filters(tmp_path, [pairs, [pair[::-1] for pair in pairs]], without_a_filter(EN, RU))


def test_a_step_that_rejects_nearly_all_is_an_error(tmp_path, models):
    with pytest.raises(IsomtError, match=r"language filter rejects .* another language"):
        run_filters(tmp_path, [clean_pairs("train", "uk", 200)], RULES, models, max_rejected=0.8)


def test_a_fitted_identifier_is_repeatable_and_knows_only_its_languages(tmp_path):
    languages = [EN, RU, ZH]
    texts = [CORPORA / f"multiparallel/train.{language.code}.xz" for language in languages]
    for name in ("a", "b"):
        fit_identifier(
            texts, Fitting(languages, 8, 3, 800), tmp_path / f"store-{name}", tmp_path / name
        )
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    identifier = LanguageIdentifier(tmp_path / "a", languages)
    assert rejected("language", clean_pairs("dev", "ru"), identifier=identifier).mean() < 0.05
    with pytest.raises(IsomtError, match="does not know the language 'ta'"):
        LanguageIdentifier(tmp_path / "a", [Language("ta", "ta", [])])


def test_a_swapped_dev_set_is_an_error(tmp_path):
    bitext.write_pairs(tmp_path / "part", clean_pairs("dev", "ru"))
    labels = {"corpus": "c", "pair": "ru-en", "split": "dev"}
    with pytest.raises(IsomtError, match=r"corpora\.c\.pairs\.ru-en\.dev\.0: .* swapped"):
        join_evaluation_set(
            [tmp_path / "part"], False, [RU, EN], labels, tmp_path / "o", tmp_path / "r"
        )


def test_overlap_through_another_pair_is_reported(tmp_path):
    files = {"ru": [("a", "а")], "zh": [("b", "乙")], "dev": [("a", "x"), ("b", "y"), ("c", "z")]}
    for name, pairs in files.items():
        bitext.write_pairs(tmp_path / name, pairs)
    training = [tmp_path / "ru", tmp_path / "zh"]
    audit_overlap(["en-ru", "en-zh"], training, [tmp_path / "dev"] * 2, {}, tmp_path / "out")
    assert list(read_tsv(tmp_path / "out")[0].values()) == ["en-ru", "3", "1", "2"]


def test_the_identifier_is_tried_on_the_dev_set_first(tmp_path, models, capsys):
    ukrainian = clean_pairs("dev", "uk")
    run = partial(run_filters, tmp_path, [clean_pairs("train", "uk", 100)], dev=ukrainian)
    with pytest.raises(IsomtError, match=r"reject \d+% of the 'ru' side .* labels uk \d+%"):
        run(RULES, models)
    kept = [
        len(run(replace(RULES, labels={"ru": labels}), models).kept)
        for labels in (["ru", "uk"], [])
    ]
    assert 80 < kept[0] <= kept[1] and "would reject" not in capsys.readouterr().err
    with pytest.raises(IsomtError, match=r"languages\.ru\.identified_as: .* no label 'ukr'"):
        run(replace(RULES, labels={"ru": ["ru", "ukr"]}), models)


def test_an_identifier_that_fails_now_and_then_gets_a_warning(tmp_path, models, capsys):
    dev = clean_pairs("dev", "ru", 70) + clean_pairs("dev", "uk", 30)
    assert run_filters(tmp_path, [[GOOD]], RULES, models, dev, shards=2).kept == [GOOD]
    assert capsys.readouterr().err.count("{ru: {identified_as: [uk]}}") == 1


def test_the_identifier_notices_a_swapped_dev_set(tmp_path, models):
    dev = [pair[::-1] for pair in clean_pairs("dev", "de")]
    with pytest.raises(IsomtError, match="dev set's sides seem swapped"):
        run_filters(tmp_path, [clean_pairs("train", "de", 9)], paper_rules(EN, DE), models, dev)


@pytest.mark.parametrize(
    ("names", "swapped", "suspects"),
    [
        (["train.de", "dev.de", "train.ru", "dev.ru", "train.uk", "dev.zh"], [], []),
        (["train.de", "dev.de", "dev.ru"], ["dev.de"], ["dev.de"]),
        (["train.de", "dev.de"], ["train.de"], ["train.de", "dev.de"]),
        (
            ["train.de", "dev.de", "train.ru", "dev.ru"],
            ["train.de", "dev.de"],
            ["train.de", "dev.de"],
        ),
    ],
)
def test_sides_swapped_within_one_script(tmp_path, names, swapped, suspects):
    parts = []
    for name in names:
        split, target = name.split(".")
        pairs = clean_pairs(split, target, 30 if split == "dev" else 500)
        bitext.write_pairs(tmp_path / name, [p[::-1] if name in swapped else p for p in pairs])
        parts.append(NamedPart(name, str(tmp_path / name), ["en", target]))
    named = pytest.raises(IsomtError, match=f"sides of ({'|'.join(suspects)}) seem swapped")
    with named if suspects else nullcontext():
        check_sides(parts, tmp_path / "out")
    assert (tmp_path / "out").exists() == (not suspects)
