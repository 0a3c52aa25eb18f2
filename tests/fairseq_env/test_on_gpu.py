"""`device: cuda` agrees with the CPU. `make test-gpu` runs these on a real GPU, and `make test`
on a pretended one."""

import os
import signal
from contextlib import nullcontext

import numpy as np
import pytest
import torch

from isomt.analyses.features import features_of
from isomt.errors import IsomtError, NodeError
from isomt.geometry.scores import isoscore
from isomt.jobs.devices import precision_on
from isomt.specs import Direction
from isomt.translation.shifting import Shifted, mean_output, shifts
from isomt.translation.training.loop import TrainingLoop
from isomt.translation.translator import Translator
from support.kinds import KINDS, changes_for
from support.pretend_cuda import pretend_cuda
from support.text import clean_pairs

# The bounds. Without dropout, only rounding parts the two devices.
LOSS_WITHIN, STATES_WITHIN, ISOSCORE_WITHIN, SAME_TRANSLATIONS = 0.01, 1e-4, 1e-4, 0.9
RECIPE = {"max_updates": 20, "dropout": 0}
IS_REAL = "ISOMT_REAL_GPU" in os.environ
PAIRS, DIRECTION = clean_pairs("dev", "ru", 40), Direction("en-ru", source_tag="<2ru>")

gpu = nullcontext if IS_REAL else pretend_cuda
only_pretended = pytest.mark.skipif(IS_REAL, reason="it tests the pretended GPU")


def final_losses(folder):
    return [row["value"] for row in folder.finished["history"] if row["metric"] == "loss"][-2:]


@pytest.fixture(scope="module")
def losses_on_cpu(data, tmp_path_factory):
    return final_losses(data.train(tmp_path_factory.mktemp("cpu"), **RECIPE))


@pytest.mark.parametrize("precision", ["bf16", "fp16", "fp32"])
def test_training_and_resuming(data, losses_on_cpu, tmp_path, monkeypatch, capsys, precision):
    job = {"device": "cuda", "precision": precision}
    if IS_REAL and precision == "bf16" and precision_on("cuda", "mixed") != "bf16":
        pytest.skip("this GPU has no bf16")
    with gpu():
        with monkeypatch.context() as patch, pytest.raises(SystemExit):
            patch.setattr(
                TrainingLoop, "_save_weights", lambda _: signal.raise_signal(signal.SIGTERM)
            )
            data.train(tmp_path, job=job, **RECIPE)  # stops at its snapshot
        folder = data.train(tmp_path, job=job, **RECIPE)
    assert "resuming from update 10" in capsys.readouterr().err
    assert folder.finished["precision"] == precision and "CPU" not in folder.finished["finished_on"]
    assert final_losses(folder) == pytest.approx(losses_on_cpu, rel=LOSS_WITHIN)


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_model(data, tmp_path, kind):
    changes = changes_for(kind, data)
    recipe = RECIPE | {"max_updates": 6} | changes

    def outcome(device, folder):
        translator = data.translator(folder, device, changes.get("user_code"))
        lines = translator.translate(translator.examples(PAIRS[:10], DIRECTION), beam=2)
        return np.array(lines), features_of(translator, PAIRS, DIRECTION)["decoder"]

    on_cpu = data.train(tmp_path / "cpu", **recipe)
    expected_lines, expected_states = outcome("cpu", on_cpu)
    with gpu():
        on_gpu = data.train(tmp_path, job={"device": "cuda", "precision": "mixed"}, **recipe)
        lines, states = outcome("cuda", on_cpu)
    assert final_losses(on_gpu) == pytest.approx(final_losses(on_cpu), rel=LOSS_WITHIN)
    assert (lines == expected_lines).mean() >= SAME_TRANSLATIONS
    np.testing.assert_allclose(states, expected_states, rtol=0, atol=STATES_WITHIN)


def test_decoding(data, trained):
    def translations(device):
        translator = data.translator(trained, device)
        assert translator.device.type == device
        return np.array(translator.translate(translator.examples(PAIRS[:20], DIRECTION), beam=3))

    on_cpu = translations("cpu")
    with gpu():
        assert (translations("cuda") == on_cpu).mean() >= SAME_TRANSLATIONS


def test_features(data, trained):
    on_cpu = features_of(data.translator(trained, "cpu"), PAIRS, DIRECTION)
    with gpu():
        on_gpu = features_of(data.translator(trained, "cuda"), PAIRS, DIRECTION)
    for side in ("encoder", "decoder"):
        np.testing.assert_allclose(on_gpu[side], on_cpu[side], rtol=0, atol=STATES_WITHIN)
        scores = [isoscore(features[side][:, -1]) for features in (on_cpu, on_gpu)]
        assert scores[1] == pytest.approx(scores[0], abs=ISOSCORE_WITHIN)


def test_token_moments(data, trained):
    def mean_state(device):
        translator = data.translator(trained, device)
        return translator.token_moments(translator.examples(PAIRS, DIRECTION))["decoder"][-1].mean

    on_cpu = mean_state("cpu")
    with gpu():
        np.testing.assert_allclose(mean_state("cuda"), on_cpu, rtol=0, atol=STATES_WITHIN)


def test_an_intervention(data, trained):
    def removed(device):
        translator = data.translator(trained, device)
        examples = translator.examples(PAIRS[:20], DIRECTION)
        mean = mean_output(translator, 1, examples)
        shift = shifts({"ru": mean, "de": -mean}, seed=1)["random"]["ru"]
        shifted = Shifted(translator, 1, shift)
        return np.array(shifted.translate(examples, 2)), shifted.pooled_states(examples)["decoder"]

    expected_lines, expected_states = removed("cpu")
    with gpu():
        lines, states = removed("cuda")
    assert (lines == expected_lines).mean() >= SAME_TRANSLATIONS
    np.testing.assert_allclose(states, expected_states, rtol=0, atol=STATES_WITHIN)


@only_pretended
def test_a_tensor_left_on_the_cpu_is_caught(data, trained, monkeypatch):
    pad = Translator.pad
    monkeypatch.setattr(Translator, "pad", lambda *arguments: pad(*arguments).cpu())
    with gpu(), pytest.raises(RuntimeError, match="on the same device, in embedding"):
        features_of(data.translator(trained, "cuda"), PAIRS, DIRECTION)


def test_running_out_of_memory_in_validation_is_named_and_loses_nothing(
    data, tmp_path, monkeypatch
):
    def too_large(*_):
        raise torch.cuda.OutOfMemoryError

    monkeypatch.setattr(Translator, "translate", too_large)
    with gpu(), pytest.raises(IsomtError, match=r"out of memory in validation.*Update 3 is saved"):
        data.train(tmp_path, job={"device": "cuda"}, max_updates=3)
    assert list(tmp_path.glob("models/*/resume-3.pt"))


@only_pretended
def test_a_missing_or_broken_gpu_is_the_nodes_fault(data, trained):
    with gpu():
        torch.cuda.set_device.side_effect = RuntimeError("CUDA error: uncorrectable ECC error\nx")
        with pytest.raises(NodeError, match=r"cannot compute on GPU 0 \(CUDA error: unc"):
            data.translator(trained, "cuda")
        torch.cuda.device_count.return_value = 0
        with pytest.raises(NodeError, match="sees 0"):
            data.translator(trained, "cuda")
