import subprocess
import sys
from dataclasses import asdict

import pytest

from isomt.errors import IsomtError
from isomt.files import read_tsv
from isomt.study.changes import changed_keys
from isomt.study.loading import load_study
from isomt.study.plan import Plan
from isomt.study.recipes import CONTROLS
from support.store_keys import store_keys
from support.text import ROOT


def paper(**overrides):
    return Plan(load_study([ROOT / "config/config.yaml"], overrides))


def settings(plan, model):
    """All that the training job is given."""
    model = plan.models[model]
    return {
        **asdict(plan.models.training(model)),
        **{key: getattr(model, key) for key in ("pairs", "vocabulary", "tagging")},
        "match": plan.models.match(model),
    }


def test_the_paper_has_27_models_and_78_datasets():
    plan = paper()
    assert (len(plan.models.models), len(plan.corpora.mtdata_ids)) == (27, 78)
    assert plan.outputs.overview.scale_pairs == [["wmt-large", "wmt-small"]]
    assert plan.outputs.overview.same_script_groups == ["ru-uk"]


@pytest.mark.parametrize(
    ("experiment", "control", "changed"),
    [
        ("ted", "multi_vocabulary", {"vocabulary"}),
        ("ted", "tagged", {"tagging"}),
        ("ted", "two_tags", {"tagging"}),
        ("ted", "equal_updates", {"match"}),
        ("ted", "equal_text", set()),  # equal epochs are equal text already
        ("ted", "untrained", {"max_epochs", "max_updates"}),
        ("wmt-large", "equal_updates", set()),
        ("wmt-large", "equal_text", {"match"}),
    ],
)
def test_a_control_changes_one_thing_and_no_existing_model(experiment, control, changed):
    before, after = paper(), paper(experiments={experiment: {"controls": [control]}})
    main, varied = (f"{experiment}/ru-zh/{it}/bi.en-ru/seed1" for it in ("main", control))
    assert set(changed_keys(settings(after, main), settings(after, varied))) == changed
    for name, model in before.models.models.items():
        assert settings(after, name) == settings(before, name)
        assert after.models.lineage(model) == before.models.lineage(model)
    assert control in CONTROLS


def test_a_bleu_tokenizer_changes_no_training_and_a_script_changes_the_data():
    before = paper().models
    after = paper(languages={"ru": {"bleu_tokenizer": "intl", "scripts": ["Cyrl", "Latn"]}}).models
    model = before["wmt-large/ru-zh/main/bi.en-ru/seed1"]
    assert after.tokenizers(model) == {"en-ru": "intl"}
    assert changed_keys(before.lineage(model), after.lineage(model)) == ["data.scripts.ru"]


def test_a_model_that_groups_share_is_queued_once():
    first, later = (f"wmt-large/{group}/main/bi.en-ru/seed1" for group in ("ru-zh", "ru-uk"))
    balanced, whole = paper().models, paper(experiments={"wmt-large": {"balance": False}}).models
    assert balanced.trained_first(balanced[later]) == whole.trained_first(whole[first]) == []
    assert whole.trained_first(whole[later]) == [f"results/paper/models/{first}/model.json"]


def test_groups_that_no_table_shows_still_enter_the_claims():
    scopes = paper(tables={"table3": {"groups": ["ru-zh"]}}).outputs.overview.scopes
    assert {scope.name: len(scope.groups) for scope in scopes}["table_ted"] == 3


def test_an_experiment_may_not_take_another_tables_name():
    with pytest.raises(IsomtError, match=r"experiments\.sizes: its table would be table_sizes"):
        paper(tables=None, experiments={"sizes": {"corpus": "ted", "recipe": "iwslt"}})


@pytest.mark.parametrize(("most", "used"), [(1, 1), (3, 2), (4, 4), (16, 8)])
def test_gpus_share_an_update_evenly(most, used):
    models = paper().models
    assert models.gpus(models["wmt-large/ru-zh/main/multi/seed1"], most) == used
    assert models.gpus(models["ted/ru-zh/main/multi/seed1"], most) == 1


@pytest.mark.parametrize("config", ["config", "demo", "mini", "mini-controls"])
def test_the_names_of_stored_models_never_change(config, tmp_path):
    """If this fails, every user's models would be trained again."""
    released = read_tsv(ROOT / "tests/released/store-keys.tsv")
    expected = {row["model"]: row["key"] for row in released if row["config"] == config}
    assert expected and store_keys(ROOT / f"config/{config}.yaml", tmp_path) == expected


def test_importing_the_package_loads_nothing_heavy():
    code = "import isomt, sys; print({'numpy', 'pydantic', 'snakemake'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize("stage", ["corpus", "translation", "geometry"])
def test_stages_meet_only_through_files(stage):
    source = "".join(
        it.read_text() for it in (ROOT / "workflow/scripts/isomt" / stage).glob("*.py")
    )
    others = {"corpus", "translation", "geometry", "study", "report"} - {stage}
    assert [other for other in others if f"from isomt.{other}" in source] == []


def test_generated_files_are_current():
    result = subprocess.run(
        [sys.executable, ROOT / "tools/write_reference.py", "--check"], cwd=ROOT
    )
    assert result.returncode == 0, "run `make reference`"
