"""`init_from` and `lora` in a config: the plan that follows, and what is refused before any job."""

import pytest
import yaml

from isomt.errors import IsomtError, unknown
from isomt.specs import Direction
from isomt.study.config.loading import load_study
from isomt.study.plan.plan import Plan
from isomt.translation.model_files import ModelCard, weights_digest
from isomt.translation.stored_model import describe_model

HUB = {"huggingface": "google/flan-t5-small"}
OURS = {"init_from": {"model": "ours"}, "options": {"encoder_layers": 2}}


@pytest.fixture
def plan_of(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ours").mkdir()
    (tmp_path / "empty").mkdir()
    roles = ["checkpoint", "sentencepiece", "dictionary"]
    files = [tmp_path / "ours" / role for role in roles]
    for file in [*files, tmp_path / "text.tsv"]:
        file.write_text(file.name)
    directions = [Direction(f"en-{target}", f"<2{target}>") for target in ("de", "cs")]
    shape = {"arch": "transformer", "options.encoder_layers": 2, "tag": "source"}
    card = ModelCard("m", "fairseq", roles)
    describe_model(files, card, directions, 5, shape, tmp_path / "ours/card.json")

    def plan_of(recipe, imported=None, /, **experiment):
        text = {split: [{"tsv": "text.tsv"}] for split in ("train", "dev")}
        study = {
            "name": "mine",
            "groups": {"g": ["en-de", "en-fr"]},
            "corpora": {"text": {"each_pair": text}},
            "recipes": {"r": {"max_epochs": 1, **recipe}},
            "imported": imported or {},
            "experiments": {"e": {"corpus": "text", **(experiment or {"recipe": "r"})}},
        }
        (tmp_path / "study.yaml").write_text(yaml.safe_dump(study))
        return Plan(load_study([tmp_path / "study.yaml"]))

    return plan_of


def test_bi_and_multi_start_from_one_hub_model_which_is_measured_too(plan_of):
    plan = plan_of({"init_from": HUB, "lora": {"rank": 4}})
    start = plan.models["e/g/start/start/imported"]
    assert {tuple(model.start_files) for model in plan.trained} == {tuple(start.files)}
    assert {model.training.start.lora_rank for model in plan.trained} == {4}
    assert "fairseq" not in plan.envs and "comet" not in plan.envs
    assert "figure_fine_tuning" in plan.views.figures
    assert not any("/start/" in path for path in plan.views.of_table("table_e")["geometry"])


def test_one_of_ours_keeps_its_tags_and_gains_only_the_new_language(plan_of):
    plan = plan_of(OURS)
    german, french = (plan.models[f"e/g/main/bi.en-{code}/seed1"] for code in ("de", "fr"))
    assert (german.vocabulary.spec.new_sides, french.vocabulary.spec.new_sides) == ([[]], [[1]])
    assert french.directions == [Direction("en-fr", "<2fr>")]
    assert plan.models["e/g/start/start/imported"].pairs == ("en-de",)


@pytest.mark.parametrize(
    ("recipe", "fault"),
    [
        ({"init_from": {"model": "empty"}}, "init_from.model: empty is no model's folder"),
        ({"init_from": {"huggingface": "empty"}}, "is no model's folder, since it has no config"),
        ({"init_from": {"model": "results/mine/models/x"}}, "one of this study's own"),
        (OURS | {"options": {"encoder_layers": 3}}, "encoder_layers: the starting model has 2"),
        (OURS | {"options": {}}, "encoder_layers: the starting model has 2"),
        (OURS | {"tag": "decoder"}, "tag: the starting model has source"),
        ({"lora": {"rank": 4}}, "lora: adapters go on a hub model"),
        (OURS | {"lora": {"rank": 4}}, "lora: adapters go on a hub model"),
        ({"init_from": HUB, "options": {"encoder_layers": 2}}, "takes only `lr_scheduler`"),
        ({"init_from": HUB, "vocabulary": {"bi": 900}}, "vocabulary: a hub model brings its own"),
        ({"init_from": HUB | {"dtype": "bfloat16"}}, "dtype: it must be float32"),
        ({"init_from": {}}, "give exactly one of model, huggingface"),
    ],
)
def test_a_start_that_cannot_work_is_refused(plan_of, recipe, fault):
    with pytest.raises(IsomtError, match=fault):
        plan_of(recipe)


@pytest.mark.parametrize("control", ["cipher", "untrained"])
def test_a_control_that_needs_a_new_model_is_refused(plan_of, control):
    with pytest.raises(IsomtError, match=f"the control {control} needs"):
        plan_of(OURS, recipe="r", controls=[control])


def test_notes_in_a_hub_models_folder_retrain_nothing(tmp_path):
    (tmp_path / "model.safetensors").write_text("weights")
    before = weights_digest(tmp_path)
    (tmp_path / "input.txt").write_text("A dog runs.")
    assert weights_digest(tmp_path) == before
    (tmp_path / "tokenizer.json").write_text("{}")
    assert weights_digest(tmp_path) != before


def test_a_pair_that_one_of_ours_does_not_have_is_refused(plan_of):
    with pytest.raises(IsomtError, match="it translates en-de, en-cs, and not en-fr"):
        plan_of({}, {"m": {"model": "ours", "pairs": ["en-fr"]}}, models=["m"])


def test_weights_beside_another_vocabulary_are_refused(plan_of, tmp_path):
    (tmp_path / "ours/sentencepiece").write_text("another")
    with pytest.raises(IsomtError, match="sentencepiece has changed since the model was finished"):
        plan_of(OURS)


def test_only_a_near_name_is_suggested():
    assert "did you mean 'comet'" in unknown("metric", "commet", ["comet", "isoscore"])
    assert unknown("metric", "comet", ["isoscore"]) == "unknown metric 'comet' (valid: isoscore)"
