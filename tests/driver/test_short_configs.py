"""`each_pair`, sizes by pair, what is refused without any env, and models' names for languages."""

import re

import pytest
import yaml

from isomt.errors import IsomtError
from isomt.study.config.loading import parse_study
from isomt.study.plan.lineage import lineage
from isomt.study.plan.plan import Plan
from isomt.text.languages import canonical_language, spellings
from support.text import CORPORA

SEVEN = ("ru", "de", "uk", "zh", "hi", "ta", "ja")
STUDY = f"""
name: seven
groups:
  all: [{", ".join(f"en-{target}" for target in SEVEN)}]
corpora:
  news:
    each_pair:
      train: [{{files: ["train.{{source}}", "train.{{target}}"]}}]
      dev: [{{files: ["dev.{{source}}", "dev.{{target}}"]}}]
recipes:
  small: {{max_epochs: 9}}
experiments:
  first: {{corpus: news, recipe: small}}
"""


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for language in ("en", *SEVEN):
        for split in ("train", "dev"):
            (tmp_path / f"{split}.{language}").symlink_to(CORPORA / "multiparallel/dev.en.xz")
    return yaml.safe_load(STUDY)


def test_each_pair_is_the_same_as_listing_them(study):
    short, corpus = parse_study(study), study["corpora"]["news"]
    template = yaml.safe_dump(corpus.pop("each_pair")).replace("{source}", "en")
    corpus["pairs"] = {
        f"en-{target}": yaml.safe_load(template.replace("{target}", target)) for target in SEVEN
    }
    assert short.model_dump() == parse_study(study).model_dump()
    assert len(Plan(short).models) == 8 and len(STUDY.splitlines()) < 25


def test_a_listed_pair_wins_also_for_its_reverse_and_a_limit_reaches_all(study):
    russian = {"train": {"tsv": "train.ru"}, "dev": {"tsv": "dev.ru"}}
    study["corpora"]["news"] |= {"pairs": {"ru-en": russian}, "max_lines": 50}
    study["groups"]["unused"], study["experiments"]["first"]["groups"] = ["en-fr", "en-es"], ["all"]
    pairs = parse_study(study).corpora["news"].pairs
    assert set(pairs) == {"ru-en", *(f"en-{target}" for target in SEVEN[1:])}
    assert {sources.train[0].max_lines for sources in pairs.values()} == {50}


def test_a_fault_in_each_pair_is_named_by_its_path(study):
    study["corpora"]["news"]["each_pair"]["dev"] = [{"flies": ["a", "b"]}]
    with pytest.raises(IsomtError, match=r"corpora\.news\.each_pair\.dev\.0\.flies: unknown key"):
        parse_study(study)


def test_one_pairs_vocabulary_size_leaves_the_other_models_alone(study):
    study["recipes"]["small"]["vocabulary"] = {"bi": 900}
    before = Plan(parse_study(study)).models
    study["recipes"]["small"]["vocabulary"] = {"bi": {"default": 900, "EN-zh-CN": 3000}}
    after = Plan(parse_study(study)).models
    (changed,) = [name for name in after if lineage(after[name]) != lineage(before[name])]
    assert "bi.en-zh" in changed and after[changed].vocabulary.spec.size == 3000


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        ({"options": {"encoder_layer": 2}}, "options.encoder_layer: .*mean 'encoder_layers'"),
        (
            {"options": {"criterion": "cross_entropi"}},
            "options: 'criterion' is set by the workflow",
        ),
        ({"options": {"optimizer": "adamm"}}, "options.optimizer: .*mean 'adam'"),
        ({"arch": "multilingual_transformer"}, "arch: unknown architecture.*mean 'transformer'"),
        ({"select_by": "blue"}, "select_by: .*mean 'bleu'"),
        ({"vocabulary": {"bi": {"en-th": 900}}}, "vocabulary.bi.en-th: unknown pair"),
        ({"vocabulary": {"bi": 0}}, "vocabulary.bi: Input should be greater than 0"),
    ],
)
def test_a_recipes_words_are_checked_without_any_env(study, recipe, message):
    study["recipes"]["small"] |= recipe
    with pytest.raises(IsomtError, match=re.escape("recipes.small.") + message):
        parse_study(study)


@pytest.mark.parametrize(
    ("language", "known", "chosen"),
    [
        ("zh", ["cmn", "cmn_Hans", "cmn_Hant"], "cmn_Hans"),
        ("zh-TW", ["cmn", "cmn_Hans", "cmn_Hant"], "cmn_Hant"),
        ("ko", ["kor_Hang"], "kor_Hang"),
        ("tl", ["tgl_Latn"], "tgl_Latn"),
        ("fil", ["tl"], "tl"),
        ("ar", ["arb_Arab", "arb_Latn", "arz_Arab"], "arb_Arab"),
        ("sr-Latn", ["cnr_Latn", "srp_Cyrl", "srp_Latn"], "srp_Latn"),
    ],
)
def test_the_first_spelling_that_a_model_knows_is_the_right_one(language, known, chosen):
    assert next(code for code in spellings(canonical_language(language)) if code in known) == chosen
