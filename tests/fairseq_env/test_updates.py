"""Our update makes the weights that fairseq's own Trainer makes."""

import copy
from dataclasses import replace

import numpy as np
import pytest
import torch
from fairseq.criterions.label_smoothed_cross_entropy import LabelSmoothedCrossEntropyCriterion
from fairseq.dataclass.utils import convert_namespace_to_omegaconf
from fairseq.trainer import Trainer

from isomt.translation.fairseq_models import arguments, packed
from isomt.translation.fairseq_models.training.criterion import Criterion
from isomt.translation.fairseq_models.training.trainable import FairseqTrainable
from isomt.translation.model_folder import ModelFolder
from isomt.translation.training.attempt import Attempt, Machine
from isomt.translation.training.settings import WeightedTerm
from isomt.translation.training.team import Team
from support.training import TRAINING, WIDE

POST_NORM = {"encoder_normalize_before": False, "decoder_normalize_before": False}
OTHER_PARTS = {
    **dict.fromkeys(("encoder_learned_pos", "decoder_learned_pos", "layernorm_embedding"), True),
    "activation_fn": "gelu",
    "share_all_embeddings": True,
}


def trainable_of(data, folder, options=None, pass_tokens=0, precision="fp32", **changes):
    options = TRAINING.options | (options or {})
    training = replace(TRAINING, dropout=0, update_tokens=1200, options=options, **changes)
    machine = Machine("cpu", 1, precision, 999, pass_tokens)
    attempt = Attempt(
        "m", ModelFolder(folder), data.binaries, data.sentencepiece, training, machine
    )
    return FairseqTrainable(attempt, Team())


def batches_of(trainable, step):
    return [trainable.data.collate(rows) for rows in trainable.data.steps(1)[step]]


def update(trainable, step):
    batches = batches_of(trainable, step)
    return trainable.updater.update(batches, sum(batch["ntokens"] for batch in batches), step)


@pytest.mark.parametrize(
    ("options", "is_packed"),
    [
        ({}, True),
        (POST_NORM, True),
        (WIDE, True),
        ({"attention_dropout": 1e-9}, True),  # through PyTorch's kernel, as on a GPU
        (OTHER_PARTS, True),
        ({"optimizer": "nag"}, True),
        ({"cross_self_attention": True}, False),
        ({"no_token_positional_embeddings": True}, False),
    ],
)
def test_like_fairseqs_trainer(data, tmp_path, options, is_packed):
    # A larger epsilon, or Adam would blow up the rounding in gradients that are truly zero.
    epsilon = {} if "optimizer" in options else {"adam_eps": 1e-4}
    ours = trainable_of(data, tmp_path, options | epsilon, pass_tokens=800)
    assert packed.can_pack(ours.model) == is_packed
    task = arguments.make_task(*[ours.model.decoder.dictionary] * 2)
    model = ours.family.build(copy.copy(ours.arguments), task)
    model.load_state_dict(ours.model.state_dict())
    config = convert_namespace_to_omegaconf(arguments.parse(ours.training, {"cpu": True}))
    theirs = Trainer(config, task, model, LabelSmoothedCrossEntropyCriterion(task, False, 0.1))
    for step in range(6):
        batches = batches_of(ours, step)
        log = theirs.train_step(batches)
        nll, _ = update(ours, step)
        tokens = sum(batch["ntokens"] for batch in batches)
        assert nll / tokens / np.log(2) == pytest.approx(log["nll_loss"], abs=1e-3)
    torch.testing.assert_close(
        *(dict(either.named_parameters()) for either in (ours.model, model)), rtol=0, atol=2e-5
    )


@pytest.mark.parametrize("changes", [{}, {"loss_terms": [WeightedTerm("isotropy", 1, 1.0)]}])
def test_the_tokens_a_pass_change_no_gradient(data, tmp_path, changes):
    def gradients(pass_tokens):
        trainable = trainable_of(data, tmp_path, pass_tokens=pass_tokens, **changes)
        return update(trainable, 0), [weight.grad for weight in trainable.model.parameters()]

    torch.testing.assert_close(gradients(400), gradients(1200), rtol=1e-4, atol=1e-4)


def test_a_pass_that_does_not_fit_is_halved(data, tmp_path, monkeypatch):
    def in_little_memory(criterion, model, batches, scale, real=Criterion.add_gradients):
        nll = real(criterion, model, batches, scale)
        if len(batches) > 1:
            raise torch.cuda.OutOfMemoryError
        return nll

    expected = update(trainable_of(data, tmp_path), 0)
    monkeypatch.setattr(Criterion, "add_gradients", in_little_memory)
    assert update(trainable_of(data, tmp_path, pass_tokens=1200), 0).equal(expected)


def test_an_overflow_in_fp16_skips_the_update(data, tmp_path):
    trainable = trainable_of(data, tmp_path, WIDE, precision="fp16")
    before, trainable.updater._scaler.loss_scale = (
        copy.deepcopy(trainable.model.state_dict()),
        2.0**24,
    )
    assert update(trainable, 0) is None and trainable.updater._scaler.loss_scale == 2.0**23
    name = "decoder.embed_tokens.weight"
    assert trainable.model.state_dict()[name].equal(before[name])
