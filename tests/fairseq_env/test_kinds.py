"""What each kind of model must do like any other: resume, share its updates, and be measured."""

import signal
from dataclasses import replace

import pytest
import torch

from isomt.specs import Direction
from isomt.translation import checkpoints
from isomt.translation.fairseq_models.training.recipe_check import check_recipe
from isomt.translation.model_folder import ModelFolder
from support.kinds import KINDS, changes_for
from support.training import TRAINING, dev_pairs, interrupt

SHORT = {"max_updates": 12, "update_tokens": 800, "snapshots": []}


def final_weights(folder):
    return checkpoints.load(folder.weights(SHORT["max_updates"]))["model"]


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_it_resumes_to_the_same_weights_after_a_kill(data, tmp_path, capsys, kind):
    recipe = SHORT | changes_for(kind, data)
    interrupt(data.start(tmp_path, {"save_seconds": 0}, **recipe), 4, signal.SIGKILL)
    resumed, unbroken = data.train(tmp_path, **recipe), data.train(tmp_path / "other", **recipe)
    assert "resuming from update" in capsys.readouterr().err
    torch.testing.assert_close(final_weights(resumed), final_weights(unbroken), rtol=0, atol=0)


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_two_processes_train_it_as_one_does(data, tmp_path, kind):
    recipe = SHORT | changes_for(kind, data) | {"dropout": 0, "lr": 0.002}
    process = data.start(tmp_path, {"processes": 2}, **recipe)
    alone = data.train(tmp_path / "alone", **recipe)
    output = process.communicate()[0]
    assert process.returncode == 0, output
    shared = final_weights(ModelFolder.of_record(tmp_path / "model.json"))
    for name, weights in final_weights(alone).items():
        if "k_proj.bias" not in name:  # its true gradient is 0, and Adam magnifies the rounding
            torch.testing.assert_close(shared[name], weights, rtol=0, atol=2e-4, msg=name)


@pytest.mark.parametrize("kind", KINDS)
def test_its_checkpoint_is_the_model_that_was_validated(data, tmp_path, kind):
    changes = changes_for(kind, data)
    check_recipe("recipes.mine", replace(TRAINING, **changes), tmp_path / "checked")
    folder = data.train(tmp_path, **SHORT, **changes)
    translator = data.translator(folder, user_code=changes.get("user_code"))
    losses = {
        row["pair"]: row["value"] for row in folder.finished["history"] if row["metric"] == "loss"
    }
    for target in ("ru", "de"):
        direction = Direction(f"en-{target}", f"<2{target}>")
        examples = translator.examples(dev_pairs(target), direction)
        assert translator.loss(examples) == pytest.approx(losses[direction.pair], rel=1e-5)
        assert "<2" not in "".join(translator.translate(examples, beam=2))
