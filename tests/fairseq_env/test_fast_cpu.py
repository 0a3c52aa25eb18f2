"""The stand-ins compute what PyTorch does, on any make of CPU."""

import signal

import pytest
import torch
from torch.nn import functional

from isomt.jobs import processor
from isomt.translation import checkpoints, fast_cpu
from isomt.translation.fast_cpu import computing_in
from isomt.translation.training.attempt import Machine
from isomt.translation.training.loop import TrainingLoop
from isomt.translation.training.trainable import training_precision
from support.training import TRAINING, WIDE


@pytest.mark.parametrize("by_onednn", [True, False])
@pytest.mark.parametrize(("dtype", "within"), [(torch.float32, 1e-4), (torch.bfloat16, 0.3)])
@pytest.mark.parametrize(("rows", "outputs"), [((37,), 200), ((8, 8), 64), ((5, 7), 70)])
def test_a_linear_layer_and_its_gradients(monkeypatch, by_onednn, dtype, within, rows, outputs):
    monkeypatch.setattr(fast_cpu, "_MKL_IS_SLOW", by_onednn)
    torch.manual_seed(0)
    layer, states = torch.nn.Linear(96, outputs), torch.randn(*rows, 96, requires_grad=True)
    gradient = torch.randn(*rows, outputs)

    def results():
        output = layer(states).mul_(2)  # in place, as fairseq scales its queries
        return output, *torch.autograd.grad(output, [states, *layer.parameters()], gradient)

    with computing_in(dtype, layer.weight):
        ours = results()
    torch.testing.assert_close(ours, results(), rtol=0, atol=within)
    assert dtype == torch.float32 or not ours[0].allclose(results()[0], atol=1e-4)


@pytest.mark.parametrize("share", [0.1, 0.3])
def test_dropout_drops_its_share_independently_and_keeps_the_mean(share):
    torch.manual_seed(0)
    ones = torch.ones(999, 1001)
    with computing_in(torch.float32, ones):
        dropped = functional.dropout(ones, p=share)
        assert functional.dropout(ones, p=share, training=False).equal(ones)
    is_zero = (dropped == 0).flatten()
    assert is_zero.float().mean() == pytest.approx(share, abs=0.002)
    assert (is_zero[1:] & is_zero[:-1]).float().mean() == pytest.approx(share**2, abs=0.002)
    assert dropped.mean() == pytest.approx(1, abs=0.003)


def test_a_softmax_over_few_scores():
    scores = torch.randn(4, 3, 7)
    with computing_in(torch.float32, scores):
        ours = functional.softmax(scores, dim=-1, dtype=torch.float32)
    torch.testing.assert_close(ours, scores.softmax(dim=-1))


@pytest.mark.parametrize(
    ("has_bf16", "width", "expected"),
    [(True, 64, "bf16"), (True, 32, "fp32"), (False, 512, "fp32")],
)
def test_mixed_precision_is_bf16_only_where_that_is_faster(monkeypatch, has_bf16, width, expected):
    monkeypatch.setattr(processor, "has_bf16", lambda: has_bf16)
    monkeypatch.setattr(torch.ops.mkldnn, "_is_mkldnn_bf16_supported", lambda: True)
    assert training_precision(Machine("cpu", 1, "mixed", 1), width) == expected


def test_in_mixed_precision_a_resumed_training_equals_an_unbroken_one(data, tmp_path, monkeypatch):
    recipe = {"job": {"precision": "mixed"}, "options": TRAINING.options | WIDE, "max_updates": 20}
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(TrainingLoop, "_save_weights", lambda _: signal.raise_signal(signal.SIGTERM))
        data.train(tmp_path, **recipe)  # stops at its snapshot
    resumed, unbroken = (data.train(folder, **recipe) for folder in (tmp_path, tmp_path / "other"))
    weights = (checkpoints.load(folder.weights(20))["model"] for folder in (resumed, unbroken))
    torch.testing.assert_close(*weights, rtol=0, atol=0)
    assert resumed.finished["history"] == unbroken.finished["history"]
