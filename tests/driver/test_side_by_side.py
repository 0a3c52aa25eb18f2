"""Planning several imported models, naming them, and the interval for anyone's numbers."""

import json

import numpy as np
import pytest
from scipy import stats

import isomt
from isomt.commands.inspect import Options, inspect_models
from isomt.commands.named_models import NamedModel, imported_entries
from isomt.errors import IsomtError
from isomt.study.config.corpora import Corpus
from isomt.study.config.loading import parse_study
from isomt.study.plan.parts import Text
from isomt.study.plan.plan import Plan


@pytest.fixture(autouse=True)
def in_a_folder_with_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a.en", "a.de"):
        (tmp_path / name).write_text("text")


def entries(*typed):
    return imported_entries([NamedModel.typed_as(text, None) for text in typed], [], {})


@pytest.mark.parametrize(
    ("typed", "steps"),
    [
        (["lab/big@v1"], {"big": None}),
        (["one/t5", "two/t5", "two/bert"], {"one-t5": None, "two-t5": None, "bert": None}),
        (["lab/m@step3000", "lab/m@stage1-step2k"], {"m-step3000": 3000, "m-stage1-step2k": 2000}),
        (["lab/m@c0ffee", "lab/m"], {"m-c0ffee": 1, "m": 2}),
        (["lab/de-step5", "lab/fr-step5"], {"de-step5": None, "fr-step5": None}),
        (["lab/a.b", "lab/a-b"], {"lab-a-b-1": None, "lab-a-b-2": None}),
    ],
)
def test_models_get_distinct_names_and_checkpoints_their_steps(typed, steps):
    assert {name: entry.get("step") for name, entry in entries(*typed).items()} == steps


@pytest.mark.parametrize(
    ("settings", "is_one"),
    [
        ({"architectures": ["XLMRobertaForMaskedLM"]}, True),
        ({"architectures": ["BertModel"]}, True),
        ({"architectures": ["GPT2LMHeadModel"]}, False),
        ({"architectures": ["MarianMTModel"], "is_encoder_decoder": True}, False),
        ([], False),
    ],
)
def test_an_encoder_is_known_by_its_classes(tmp_path, settings, is_one):
    (tmp_path / "config.json").write_text(json.dumps(settings))
    assert NamedModel.typed_as(str(tmp_path), None).is_an_encoder == is_one


@pytest.mark.parametrize(
    ("words", "name", "cause"),
    [
        (["lab/m", "a.en"], "inspect", "as LANGUAGE=FILE"),
        (["en=a.en"], "inspect", "Give a model and its text"),
        (["lab/m", "lab/m", "en=a.en"], "inspect", "given twice"),
        (["lab/m", "en=a.en"], "mine", "holds another study"),
    ],
)
def test_a_faulty_command_runs_nothing(tmp_path, words, name, cause):
    (tmp_path / "results/mine/provenance").mkdir(parents=True)
    with pytest.raises(IsomtError, match=cause):
        inspect_models(words, Options(name, device="cpu"))
    assert not list(tmp_path.rglob("study.yaml"))


def study_of(group, pairs=None, **experiment):
    return parse_study(
        {
            "name": "s",
            "groups": {"g": group},
            "corpora": {
                "text": {"pairs": pairs or {"en-de": {"dev": {"files": ["a.en", "a.de"]}}}}
            },
            "recipes": {"r": {"max_epochs": 1}},
            "imported": {name: {"huggingface": f"lab/{name}"} for name in "abc"},
            "experiments": {"e": {"corpus": "text", **(experiment or {"models": ["a"]})}},
        }
    )


def test_each_imported_model_is_set_against_the_first():
    plan = Plan(study_of(["en-de"], models=["b", "a", "c"], analyses=["similarity"]))
    counterparts = {model.model: model.counterpart for model in plan.views.whole.imports}
    assert counterparts == {"b": None, "a": "b", "c": "b"}
    assert len(plan.views.of_figure("figure_similarity")["similarity"]) == 2


@pytest.mark.parametrize("group", [["en-de"], ["EN", "de"]])
def test_without_translation_nothing_is_decoded(group):
    plan = Plan(study_of(group, models=["a"], translate=len(group) == 2))
    assert not any("quality" in path for path in plan.targets.joined["metrics"])
    assert "table_models" in plan.views.tables and "table_quality" not in plan.views.tables


def test_a_language_takes_its_side_of_a_pair_that_each_pair_spells_out():
    corpus = Corpus.model_validate({"each_pair": {"dev": {"files": ["a.{source}", "a.{target}"]}}})
    assert list(corpus.spelt_out(["de", "en", "en-de"], {}).pairs) == ["en-de"]


def test_one_language_is_the_target_of_a_pair_that_has_it():
    study = study_of(["en", "de"])
    for language, sides in (("en", ["de", "en"]), ("de", ["en", "de"])):
        assert [side.tag for side in Text(study, "text", language, "dev").languages] == sides


@pytest.mark.parametrize(
    ("group", "settings", "cause"),
    [
        (["en", "de"], {"recipe": "r"}, "'en' is not a language pair; write it as source-target"),
        (["en", "en-de"], {}, "has pairs too"),
        (["fr"], {}, "corpora.text.pairs.fr.dev"),
        (["en-de"], {"recipe": "r", "translate": False}, "need translations"),
        (["en-de"], {"pairs": {"en-de": {"dev": {"monolingual": "a.en"}}}}, "is for one language"),
    ],
)
def test_single_languages_where_they_cannot_be_read(group, settings, cause):
    with pytest.raises(IsomtError, match=cause):
        study_of(group, **settings)


def test_the_interval_over_models_is_students_over_the_groups():
    values = np.random.default_rng(0).normal(0.1, 0.05, 6)
    expected = stats.ttest_1samp(values, 0)
    found = isomt.over_models(values)
    assert found.interval == pytest.approx(tuple(expected.confidence_interval()))
    assert (found.value, found.p_value) == pytest.approx((values.mean(), expected.pvalue))
    twice = isomt.over_models([*values, *values], groups=[*"abcdef"] * 2)
    assert twice.interval == pytest.approx(found.interval) and twice.replicates == 6


@pytest.mark.parametrize(
    ("values", "groups", "cause"),
    [
        ([1, np.nan, 2], None, "Value 1"),
        ([1, 2], "aa", "two independent"),
        ([1, 2, 3], "ab", "`groups` needs a label"),
        ([[1, 2], [3, 4]], None, "flat list"),
    ],
)
def test_unusable_values_are_refused(values, groups, cause):
    with pytest.raises(ValueError, match=cause):
        isomt.over_models(values, groups)
