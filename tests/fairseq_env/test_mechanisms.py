"""Each variant does what its name says."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from fairseq import checkpoint_utils

from isomt.errors import IsomtError
from isomt.specs import Direction
from isomt.storage.files import read_json
from isomt.translation import catalogue
from isomt.translation.fairseq_models import language_layers, packed
from isomt.translation.fairseq_models.arguments import make_task
from isomt.translation.fairseq_models.subwords import EOS, PAD
from isomt.translation.fairseq_models.training import recipe_check
from isomt.translation.fairseq_models.training.criterion import Criterion
from isomt.translation.fairseq_models.training.trainable import FairseqTrainable
from isomt.translation.model_folder import ModelFolder
from isomt.translation.training.attempt import Attempt, Machine
from isomt.translation.training.job import model_folder
from isomt.translation.training.team import Team
from support.kinds import KINDS, changes_for, user_code
from support.text import clean_pairs
from support.training import TRAINING

RUSSIAN, GERMAN = np.arange(6), np.arange(600, 606)  # rows of the training data
TO_RUSSIAN = Direction("en-ru", "<2ru>")
UNTRAINED = {"max_epochs": None, "max_updates": 0}


class Untrained:
    """A model as training begins with it, and its loss on some rows."""

    def __init__(self, data, folder, **changes):
        training = replace(TRAINING, dropout=0, **changes)
        machine = Machine("cpu", 1, "fp32", 999)
        attempt = Attempt(
            "m", ModelFolder(folder), data.binaries, data.sentencepiece, training, machine
        )
        trainable = FairseqTrainable(attempt, Team())
        self.model, self.collate = trainable.model, trainable.data.collate
        dictionary = self.model.decoder.dictionary
        self.index = dictionary.index
        self._criterion = Criterion(trainable.family, training, torch.float32)

    def loss(self, rows):
        return self._criterion.add_gradients(self.model, [self.collate(rows)]).item()


@pytest.mark.parametrize("kind", KINDS)
def test_training_scores_a_mixed_batch_as_evaluation_scores_each_pair(data, tmp_path, kind):
    changes = changes_for(kind, data)
    folder = data.train(tmp_path, max_updates=8, **changes)
    translator = data.translator(folder, user_code=changes.get("user_code"))
    in_training = Untrained(data, tmp_path / "other", **changes)
    in_training.model.load_state_dict(translator.model.state_dict())
    apart = sum(
        translator.total_loss(
            translator.examples(clean_pairs("train", to, 6), Direction(f"en-{to}", f"<2{to}>"))
        )
        for to in ("ru", "de")
    )
    assert in_training.loss(np.concatenate([GERMAN, RUSSIAN])) == pytest.approx(apart, rel=1e-5)


@pytest.mark.parametrize(
    ("tag", "in_source", "in_decoder"), [("source", 1, 0), ("decoder", 0, 1), ("both", 1, 1)]
)
def test_the_tag_is_read_where_the_recipe_says_and_is_never_a_label_or_content(
    data, tmp_path, tag, in_source, in_decoder
):
    model = Untrained(data, tmp_path / "start", tag=tag)
    batch, russian = model.collate(RUSSIAN), model.index("<2ru>")
    inputs = batch["net_input"]
    assert (inputs["src_tokens"] == russian).sum() == in_source * len(RUSSIAN)
    assert (inputs["prev_output_tokens"][:, 0] == (russian if in_decoder else EOS)).all()
    assert russian not in batch["target"]
    translator = data.translator(data.train(tmp_path, tag=tag, **UNTRAINED))
    pair = clean_pairs("dev", "ru", 1)[0]
    example = translator.encode(pair, TO_RUSSIAN)
    for side, text in zip((example.encoder, example.decoder), pair, strict=True):
        assert [side.ids[at] for at in side.content] == translator.source.encode(text)


def test_another_languages_copy_of_a_layer_gets_no_gradient(data, tmp_path):
    split = Untrained(data, tmp_path, language_layers=[2])
    split.loss(RUSSIAN)
    layer = split.model.decoder.layers[1]
    moved = [any(weight.grad is not None for weight in copy.parameters()) for copy in layer.copies]
    assert dict(zip(layer.languages, moved, strict=True)) == {"de": False, "ru": True}


def test_language_layers_start_as_the_shared_model_and_count_their_parameters(data, tmp_path):
    rows = np.concatenate([RUSSIAN, GERMAN])
    shared, split = Untrained(data, tmp_path), Untrained(data, tmp_path, language_layers=[1, 2])
    assert split.loss(rows) == pytest.approx(shared.loss(rows), rel=1e-6)
    size, layers = (
        sum(weights.numel() for weights in part.parameters())
        for part in (shared.model, shared.model.decoder.layers)
    )
    translator = data.translator(data.train(tmp_path, language_layers=[1, 2], **UNTRAINED))
    assert translator.parameter_counts() == (size + layers, size)


def test_equal_copies_of_a_layer_search_as_the_layer_itself(data, trained, monkeypatch):
    # Both go through fairseq's cache. The direct way rounds differently, which can turn a tie.
    monkeypatch.setattr(packed, "can_pack", lambda model: False)
    shared, split = data.translator(trained), data.translator(trained)
    language_layers.add_to(
        split.model, {"isomt_language_layers": [1], "isomt_languages": ["de", "ru"]}
    )
    examples = shared.examples(clean_pairs("dev", "ru", 20), TO_RUSSIAN)
    assert split.translate(examples, beam=4) == shared.translate(examples, beam=4)


def test_ciphered_targets_share_no_token_and_read_as_the_same_text(data, tmp_path):
    both_tags = [data.binarise("ru", ["<2ru>", "<2de>"], "alternating")]
    recipe = {"cipher_tag": "<2de>", "tokenizers": {"en-ru": "13a"}, **UNTRAINED}
    translator = data.translator(data.train(tmp_path, both_tags, **recipe))
    pairs = clean_pairs("dev", "ru", 50)
    plain, ciphered = (
        translator.examples(pairs, Direction("en-ru", tag)) for tag in ("<2ru>", "<2de>")
    )
    tokens = [{label for row in rows for label in row.labels} for rows in (plain, ciphered)]
    assert tokens[0] & tokens[1] == {EOS} and PAD not in tokens[1]
    for first, second, (_, target) in zip(plain, ciphered, pairs, strict=True):
        assert first.encoder.ids[1:] == second.encoder.ids[1:]
        assert translator.target.decode(second.labels) == target


@pytest.fixture(scope="module")
def decoder_only(data, tmp_path_factory):
    return data.train(tmp_path_factory.mktemp("lm"), arch="transformer_lm", max_updates=40)


def test_a_decoder_only_model_sees_the_source_and_no_later_token(data, decoder_only):
    translator = data.translator(decoder_only)

    def states(source, target):
        example = translator.encode((source, target), TO_RUSSIAN)
        (last_layer,) = translator.run([example]).states["decoder"][-1]
        return last_layer[example.decoder.pooled_from :]

    first = states("Open the file", "Открыть файл")
    shared = 1 + len(translator.target.encode("Открыть"))
    torch.testing.assert_close(states("Open the file", "Открыть окно")[:shared], first[:shared])
    assert not torch.allclose(states("Close the file", "Открыть файл"), first, atol=1e-3)


def test_a_decoder_only_model_translates_as_a_plain_greedy_loop_does(data, decoder_only):
    translator = data.translator(decoder_only)
    examples = translator.examples(clean_pairs("dev", "ru", 12), TO_RUSSIAN)

    @torch.no_grad()
    def greedy(example):
        start = example.decoder.pooled_from + 1
        ids = example.decoder.ids[:start]
        while len(ids) - start < 3 * start + 10 and (len(ids) == start or ids[-1] != EOS):
            logits = translator.model(torch.tensor([ids]))[0][0, -1]
            logits[[PAD, EOS] if len(ids) == start else [PAD]] = -torch.inf
            ids.append(int(logits.argmax()))
        return " ".join(translator.target.decode(ids[start:]).split())

    assert translator.translate(examples, beam=1) == [greedy(example) for example in examples]
    assert set(translator.pooled_states(examples)) == {
        f"decoder{tokens}{norm}" for tokens in ("", "_content") for norm in ("", "_before_norm")
    }
    assert translator.model.decoder.embed_dim == TRAINING.options["decoder_embed_dim"]


def test_stock_fairseq_loads_a_decoder_only_checkpoint(data, decoder_only, monkeypatch):
    monkeypatch.setenv("TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD", "1")
    ours = data.translator(decoder_only)
    task = make_task(ours.source.dictionary, ours.target.dictionary)
    (stock,), _ = checkpoint_utils.load_model_ensemble([str(decoder_only.weights(40))], task=task)
    tokens = torch.tensor([[5, 9, EOS, 30]])
    torch.testing.assert_close(stock.eval()(tokens)[0], ours.model(tokens)[0])


def test_the_users_code_names_the_model_by_its_content_and_not_its_place(data, tmp_path):
    def folder(code):
        return model_folder(tmp_path, data.binaries, replace(TRAINING, user_code=code))

    here, there = user_code(tmp_path), user_code(data.folder)
    assert folder(here) == folder(there) != folder(replace(here, digest="edited"))
    (tmp_path / "my_models/__init__.py").write_text("# edited after the run was planned")
    with pytest.raises(IsomtError, match="has changed since this run was planned"):
        data.train(tmp_path, user_code=here)


def test_the_planners_catalogue_is_fairseqs():
    current, stored = recipe_check.catalogue(), read_json(catalogue.FILE)
    for section in ("architectures", "models"):
        current[section].pop("gated_transformer", None)  # another test may have imported it
    assert current == stored, "run `make reference`"
