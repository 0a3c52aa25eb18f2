"""What we do in place of fairseq's own code gives what that code gives."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from fairseq.criterions.label_smoothed_cross_entropy import label_smoothed_nll_loss
from fairseq.data import Dictionary, LanguagePairDataset

from isomt.corpus.preparing.vocabulary import load
from isomt.errors import IsomtError
from isomt.translation.fairseq_models import arguments
from isomt.translation.fairseq_models.training.batches import Binaries, TrainingData
from isomt.translation.fairseq_models.training.criterion import smoothed_gradients
from isomt.translation.fairseq_models.training.recipe_check import check_recipe
from isomt.translation.fairseq_models.wiring import Wiring
from support.text import clean_pairs
from support.training import TRAINING


@pytest.mark.parametrize(
    ("dtype", "within"), [("float32", 1e-5), ("float16", 0.02), ("bfloat16", 0.1)]
)
def test_the_loss_and_its_gradient(dtype, within):
    torch.manual_seed(0)
    states, weights = torch.randn(300, 8, requires_grad=True), torch.randn(5000, 8) / 3
    target, weights = torch.randint(5000, (300,)), weights.requires_grad_()
    nll, *ours = smoothed_gradients(states, weights, target, 0.1, getattr(torch, dtype))
    loss, their_nll = label_smoothed_nll_loss((states @ weights.T).log_softmax(1), target, 0.1)
    torch.testing.assert_close(nll, their_nll, rtol=within / 10, atol=0)
    theirs = torch.autograd.grad(loss, [states, weights])
    torch.testing.assert_close(ours, theirs, rtol=0, atol=within)


def test_the_batches(data):
    binaries, dictionary = Binaries.open(data.binaries[0]), Dictionary.load(str(data.dictionary))
    source, target = (binaries.dataset("train", side) for side in (0, 1))
    dataset = LanguagePairDataset(
        source, source.sizes, dictionary, target, target.sizes, dictionary
    )
    task = arguments.make_task(dictionary, dictionary)
    theirs = task.get_batch_iterator(
        dataset, max_tokens=400, required_batch_size_multiple=8, seed=1
    )
    ours = TrainingData([binaries], TRAINING, Wiring())
    for epoch in (1, 2):
        for batch, (rows,) in zip(theirs.next_epoch_itr(), ours.steps(epoch), strict=True):
            assert sorted(batch["id"].tolist()) == sorted(rows)
            our_batch = ours.collate(batch["id"].numpy())
            torch.testing.assert_close(our_batch["net_input"], batch["net_input"])
            torch.testing.assert_close(our_batch["target"], batch["target"])


@pytest.mark.slow
def test_the_binaries(data, tmp_path):
    model, ours = load(data.sentencepiece), data.binarise("de", [], "untagged")
    for language, side in zip(
        ("en", "de"), zip(*clean_pairs("train", "de", 200), strict=True), strict=True
    ):
        lines = (" ".join(pieces) + "\n" for pieces in model.encode(list(side), out_type=str))
        (tmp_path / f"text.{language}").write_text("".join(lines))
    flags = (
        f"-s en -t de --trainpref text --srcdict {data.dictionary} --joined-dictionary --destdir ."
    )
    command = [sys.executable, "-m", "fairseq_cli.preprocess", *flags.split()]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    for name in (
        f"train.en-de.{language}.{end}" for language in ("en", "de") for end in ("bin", "idx")
    ):
        assert (ours / name).read_bytes() == (tmp_path / name).read_bytes()


def test_tags_are_all_that_tagging_adds(data):
    model = load(data.sentencepiece)
    plain, one, two = (
        Binaries.open(data.binarise("ru", tags, f"tags{len(tags)}")).dataset("train", 0)
        for tags in ([], ["<2ru>"], ["<2ru>", "<2de>"])
    )
    for row in range(20):
        assert one[row].tolist() == [model.piece_to_id("<2ru>"), *plain[row].tolist()]
        assert two[row].tolist() == [
            model.piece_to_id(["<2ru>", "<2de>"][row % 2]),
            *plain[row].tolist(),
        ]


@pytest.mark.parametrize(
    ("temperature", "rows"), [(1, [600, 200]), (2, [507, 293]), (1e9, [400, 400])]
)
def test_temperature_shares_an_epoch(data, temperature, rows):
    training = replace(TRAINING, temperature=temperature)
    batches = TrainingData([Binaries.open(folder) for folder in data.binaries], training, Wiring())
    for epoch in (1, 2):
        drawn = np.concatenate([rows for step in batches.steps(epoch) for rows in step])
        assert batches.rows_by_pair(drawn).tolist() == rows


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"arch": "transformer_iwslt"}, "did you mean 'transformer_iwslt_de_en'"),
        ({"options": {"encoder_layer": 2}}, "did you mean 'encoder_layers'"),
        ({"language_layers": [3]}, "no layer 3"),
        ({"arch": "transformer_lm_wiki103"}, "adaptive"),
        ({"options": {"patience": 2}}, "unknown option 'patience'"),
        ({"options": {"activation_fn": "swirl"}}, "invalid choice: 'swirl'"),
        ({"options": {"encoder_embed_dim": 30}}, "divisible"),
        ({"options": {"optimizer": "adafactor"}}, "'adafactor' cannot take all weights"),
        ({"options": {"lr_scheduler": "cosine"}}, "max_update"),
        ({"options": {"lr_scheduler": "polynomial_decay"}}, "needs the option total_num_update"),
    ],
)
def test_a_faulty_recipe_is_named(tmp_path, changes, message):
    with pytest.raises(IsomtError, match=f"recipes.mine.*{message}"):
        check_recipe("recipes.mine", replace(TRAINING, **changes), tmp_path / "out")


def test_an_option_that_the_architecture_overrules_is_refused(tmp_path):
    options = TRAINING.options | {"decoder_normalize_before": False}
    training = replace(TRAINING, arch="transformer_wmt_en_de_big_t2t", options=options)
    with pytest.raises(IsomtError, match="switches decoder_normalize_before on"):
        check_recipe("recipes.mine", training, tmp_path / "out")
