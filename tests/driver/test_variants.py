"""An experiment's `variants` and `sweep`, from the config to the plan."""

import re

import pytest

from isomt.errors import IsomtError
from isomt.study.config.loading import load_study
from isomt.study.config.study import Study
from isomt.study.forecast import Forecast
from isomt.study.plan.lineage import lineage
from isomt.study.plan.plan import Plan
from isomt.study.plan.twins import trained_first, twin_of
from support.text import ROOT

BI, MULTI = "ted/ru-zh/{}/bi.en-ru/seed1", "ted/ru-zh/{}/multi/seed1"


def demo(rehearsal=None, **keys):
    overrides = {"experiments": {"ted": keys}, "rehearsal": rehearsal}
    return Plan(load_study([ROOT / "config/demo.yaml"], overrides))


def with_variant(**settings):
    return demo(variants={"mine": settings})


def test_a_variant_is_laid_over_the_recipe_and_changes_no_existing_model():
    options = {"--decoder-layers": 3, "decoder_normalize_before": None}
    before, after = demo(), with_variant(of="multi", recipe={"options": options, "lr": 0.1})
    assert after.models.keys() - before.models.keys() == {MULTI.format("mine")}
    main, of_variant = (after.models[MULTI.format(name)] for name in ("main", "mine"))
    expected = main.training.options | {"decoder_layers": 3}
    del expected["decoder_normalize_before"]
    assert (of_variant.training.options, of_variant.training.lr, of_variant.binaries) == (
        expected,
        0.1,
        main.binaries,
    )
    for name, model in before.models.items():
        assert lineage(after.models[name]) == lineage(model)
        assert trained_first(after.models[name]) == trained_first(model)


@pytest.mark.parametrize(
    ("settings", "new"),
    [
        ({}, []),
        ({"recipe": {"dropout": 0, "select_by": "chrf"}}, []),
        ({"recipe": {"language_layers": [1]}}, ["multi"]),
        ({"recipe": {"vocabulary": {"bi": 1500}}}, ["bi", "bi"]),
        ({"recipe": {"validation": {"max_sentences": 50}}}, ["multi", "bi", "bi"]),
        ({"max_pairs": 6000}, []),
        ({"max_pairs": 3000}, ["multi", "bi", "bi"]),
    ],
)
def test_only_what_differs_is_trained_and_counted(settings, new):
    plan = with_variant(**settings)
    distinct = [model for model in Forecast(plan).distinct_models if model.variant.name == "mine"]
    assert [model.system for model in distinct] == new
    for name in (BI, MULTI):
        of_variant, main = (plan.models[name.format(variant)] for variant in ("mine", "main"))
        assert trained_first(of_variant) == (None if of_variant in distinct else main.record)


def test_a_tag_in_the_main_recipe_leaves_the_untagged_models_alone():
    moved = Plan(load_study([ROOT / "config/demo.yaml"], {"recipes": {"small": {"tag": "both"}}}))
    assert moved.models[BI.format("main")].training == demo().models[BI.format("main")].training
    assert moved.models[MULTI.format("main")].training.tag == "both"


def test_a_variant_with_its_own_size_has_its_own_data():
    model = with_variant(max_pairs=3000).models[BI.format("mine")]
    assert model.dataset.sampling("en-ru").max_pairs == 3000
    assert all("/data/ted.mine/ru-zh/" in path for path in model.binaries)


def test_a_sweep_makes_a_variant_of_each_value_and_shares_equal_models():
    sweep = {
        "recipe.dropout": [0, 0.3],
        "recipe.language_layers": [[1, 2]],
        "recipe.options.encoder_embed_dim": [32],
        "recipe.tag": ["both"],
        "max_pairs": [500],
    }
    plan = demo(sweep=sweep, variants={"same": {"recipe": {"dropout": 0.3}}})
    assert [shown.variant for shown in plan.views.figures["figure_sweep"].comparisons] == [
        *("main", "dropout-0", "dropout-0.3", "language_layers-1_2"),
        *("options.encoder_embed_dim-32", "tag-both", "max_pairs-500"),
    ]
    assert twin_of(plan.models[BI.format("dropout-0.3")]).id == BI.format("same")
    assert BI.format("tag-both") not in plan.models
    assert not any("/same/" in path for path in plan.views.of_figure("figure_sweep")["geometry"])


def test_a_decoder_only_variant_may_inherit_shared_embeddings():
    training = with_variant(recipe={"arch": "transformer_lm"}).models[BI.format("mine")].training
    assert training.arch == "transformer_lm" and training.options["share_all_embeddings"]


def test_a_decoder_only_variant_keeps_the_size_of_a_named_architecture():
    variants = {"lm": {"recipe": {"arch": "transformer_lm", "options": {"decoder_layers": 12}}}}
    study = load_study(
        [ROOT / "config/config.yaml"], {"experiments": {"ted": {"variants": variants}}}
    )
    assert Plan(study).models[MULTI.format("lm")].training.options == {
        "encoder_embed_dim": 512,
        "encoder_ffn_embed_dim": 1024,
        "decoder_layers": 12,
        "decoder_embed_dim": 512,
        "decoder_ffn_embed_dim": 1024,
        "decoder_attention_heads": 4,
    }


def test_a_decoder_only_variant_of_the_users_architecture_needs_its_size(tmp_path):
    (tmp_path / "__init__.py").touch()
    overrides = {
        "recipes": {"own": {"arch": "my_small", "user_dir": str(tmp_path), "max_epochs": 1}},
        "experiments": {
            "ted": {"recipe": "own", "variants": {"mine": {"recipe": {"arch": "transformer_lm"}}}}
        },
    }
    with pytest.raises(IsomtError, match=r"mine\.recipe\.options\.decoder_layers: give it"):
        load_study([ROOT / "config/demo.yaml"], overrides)


def test_a_cluster_job_reads_the_same_variants_from_the_frozen_config():
    study = demo(variants={"mine": {"recipe": {"lr": 0.1}}}, sweep={"max_pairs": [9]}).study
    frozen = Study.model_validate(study.model_dump(mode="json"))
    assert frozen.experiments["ted"].all_variants == study.experiments["ted"].all_variants


def test_a_rehearsal_cuts_a_variant_down_too():
    plan = demo({}, variants={"mine": {"recipe": {"max_updates": 99_000}}})
    assert plan.models[MULTI.format("mine")].training.max_updates == 20


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (
            {"recipe": {"dropuot": 0}},
            "recipe.dropuot: unknown key 'dropuot'; did you mean 'dropout'",
        ),
        ({"recipe": {"options": {"encoder_layer": 1}}}, "recipe.options.encoder_layer: unknown"),
        ({"recipe": {"vocabulary": {"mutli": 9}}}, "recipe.vocabulary.mutli: unknown key"),
        ({"recipe": {"arch": "transformer_ml"}}, "recipe.arch: unknown architecture"),
        ({"recipe": {"language_layers": [3]}}, "recipe.language_layers: there is no layer 3"),
        ({"recipe": {"language_layers": [0]}}, "recipe.language_layers.0: Input should be greater"),
        ({"recipe": {"tag": "decoder"}, "of": "bi"}, "recipe.tag: bi reads no tag"),
        ({"recipe": {"tag": "decoder"}}, "recipe.tag: bi reads no tag"),
        ({"recipe": {"max_epochs": None}}, "recipe: training would never end"),
        ({"recipe": {"user_dir": "nowhere"}}, "recipe.user_dir: there is no 'nowhere/__init__.py'"),
        ({"max_pairs": None}, "max_pairs: give a number"),
        ({"max_pair": 9}, "max_pair: unknown key"),
    ],
)
def test_a_faulty_variant_is_refused_by_its_path(settings, message):
    with pytest.raises(IsomtError, match=re.escape(f"experiments.ted.variants.mine.{message}")):
        with_variant(**settings)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (
            {"sweep": {"dropout": [0]}},
            "sweep.dropout: unknown key 'dropout'; did you mean 'recipe.d",
        ),
        ({"sweep": {"recipe.dropuot": [0]}}, "sweep.recipe.dropuot: unknown key"),
        ({"sweep": {"recipe.dropout": [2]}}, "sweep.recipe.dropout: Input should be less"),
        ({"sweep": {"max_pairs": [0]}}, "sweep.max_pairs: Input should be greater"),
        ({"variants": {"main": {}}}, "variants.main: another variant is named 'main'"),
        ({"controls": ["tagged"], "variants": {"tagged": {}}}, "variants.tagged: another variant"),
    ],
)
def test_a_faulty_sweep_or_name_is_refused_by_its_path(keys, message):
    with pytest.raises(IsomtError, match=re.escape(f"experiments.ted.{message}")):
        demo(**keys)


def test_the_curves_have_a_variants_snapshots_too():
    plan = demo(variants={"mine": {"recipe": {"lr": 0.1}}}, controls=["tagged"], trajectory=True)
    pieces = [path for path in plan.targets.joined["curves"] if path.endswith("/trajectory.tsv")]
    assert {path.split("/")[5] for path in pieces} == {"main", "mine"}


def test_one_pairs_vocabulary_size_is_laid_over_the_size_of_all():
    def sizes(plan, variant):
        return [
            plan.models[f"ted/ru-zh/{variant}/bi.{pair}/seed1"].vocabulary.spec.size
            for pair in ("en-ru", "en-zh")
        ]

    change = {"vocabulary": {"bi": {"en-zh": 2345}}}
    expected = [sizes(demo(), "main")[0], 2345]
    assert sizes(with_variant(of="bi", recipe=change), "mine") == expected
    swept = demo(sweep={"recipe.vocabulary.bi.en-zh": [2345]})
    assert sizes(swept, "vocabulary.bi.en-zh-2345") == expected
    recipe = demo().study.experiments["ted"].recipe
    extended = load_study([ROOT / "config/demo.yaml"], {"recipes": {recipe: change}})
    assert sizes(Plan(extended), "main") == expected
