import numpy as np
import pytest
import torch
from fairseq import checkpoint_utils
from fairseq.data import Dictionary

from isomt.analyses.features import features_of
from isomt.analyses.likelihood import bits_per_character, loss_of
from isomt.corpus.preparing.vocabulary import load
from isomt.errors import IsomtError
from isomt.specs import Direction
from isomt.translation.fairseq_models.arguments import make_task
from isomt.translation.model_files import ModelCard, load_translator
from support.text import clean_pairs

CARD = ModelCard("m", "fairseq", ["checkpoint", "sentencepiece", "dictionary"])
RUSSIAN = Direction("en-ru", "<2ru>")
PAIRS = [*clean_pairs("dev", "ru", 70), ("<2ru> </s>", "<2de> </s>")]


@pytest.fixture(scope="module", params=["pre-norm", "post-norm"])
def checkpoint(request, data, trained, tmp_path_factory):
    if request.param == "pre-norm":
        return trained.weights(trained.finished["updates"])
    options = {
        "encoder_layers": 1,
        "decoder_layers": 3,
        "encoder_embed_dim": 16,
        "encoder_ffn_embed_dim": 16,
    }
    return data.train(tmp_path_factory.mktemp("post"), options=options, max_updates=3).weights(3)


def translator_of(data, checkpoint):
    return load_translator(CARD, [checkpoint, data.sentencepiece, data.dictionary], "cpu")


def test_batch_size_and_order_change_nothing(data, checkpoint):
    translator = translator_of(data, checkpoint)
    batched, single = (features_of(translator, PAIRS, RUSSIAN, size) for size in (64, 1))
    backwards = features_of(translator, PAIRS[::-1], RUSSIAN)
    for name in ("encoder", "decoder", "encoder_content", "decoder_content"):
        assert batched[name].dtype == np.float32
        np.testing.assert_allclose(batched[name], single[name], atol=1e-5, rtol=0)
        np.testing.assert_allclose(batched[name], backwards[name][::-1], atol=1e-5, rtol=0)
    assert batched["row"].tolist() == list(range(len(PAIRS)))


def test_the_states_before_a_final_norm_are_those_of_a_model_without_it(data, checkpoint):
    translator = translator_of(data, checkpoint)
    ours = features_of(translator, PAIRS[:5], RUSSIAN)
    for name in ("decoder", "encoder"):  # in this order, since the decoder reads the encoder
        side = getattr(translator.model, name)
        assert (f"{name}_before_norm" in ours) == bool(side.layer_norm)
        side.layer_norm = None
        bare = features_of(translator, PAIRS[:5], RUSSIAN)[name][:, -1]
        assert np.array_equal(ours.get(f"{name}_before_norm", ours[name])[:, -1], bare)


def watch(side):
    """Record each layer's input, and what the side passes on."""
    seen = []
    for layer in side.layers:
        layer.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0][:, 0]))
    last = side.layer_norm or side.layers[-1]
    last.register_forward_hook(
        lambda _, __, out: seen.append((out[0] if isinstance(out, tuple) else out)[:, 0])
    )
    return seen


def test_features_match_one_sentence_through_stock_fairseq(data, checkpoint, monkeypatch):
    ours = features_of(translator_of(data, checkpoint), PAIRS, RUSSIAN)
    monkeypatch.setenv("TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD", "1")  # the file is this test's own
    dictionary, pieces = Dictionary.load(str(data.dictionary)), load(data.sentencepiece)
    (model,), _ = checkpoint_utils.load_model_ensemble(
        [str(checkpoint)], task=make_task(dictionary, dictionary)
    )
    seen = {"encoder": watch(model.encoder), "decoder": watch(model.decoder)}
    for row in (0, 33, 70):
        source = [pieces.piece_to_id("<2ru>"), *pieces.encode(PAIRS[row][0]), 2]
        target = [2, *pieces.encode(PAIRS[row][1])]
        with torch.no_grad():
            model.eval()(
                torch.tensor([source]), torch.tensor([len(source)]), torch.tensor([target])
            )
        for side, content in (("encoder", slice(1, -1)), ("decoder", slice(1, None))):
            states = torch.stack(seen[side]).numpy()
            seen[side].clear()
            np.testing.assert_allclose(ours[side][row], states.mean(1), atol=1e-5)
            np.testing.assert_allclose(
                ours[f"{side}_content"][row], states[:, content].mean(1), atol=1e-5
            )
            assert ours[f"{side}_tokens"][row] == states.shape[1]


def test_token_moments_are_of_the_sentences_own_tokens(data, checkpoint):
    translator = translator_of(data, checkpoint)
    examples = translator.examples(PAIRS, RUSSIAN)
    moments = translator.token_moments(examples)
    with torch.no_grad():
        alone = [translator.run([example]).states for example in examples]
    for side, content in (("encoder", slice(1, -1)), ("decoder", slice(1, None))):
        states = torch.cat([sentence[side][-1][0, content] for sentence in alone]).numpy()
        last = moments[side][-1]
        assert last.count == len(states)
        np.testing.assert_allclose(last.scatter / (last.count - 1), np.cov(states.T), atol=1e-5)


def test_too_long_a_sentence_is_never_skipped(data, checkpoint):
    with pytest.raises(IsomtError, match=r"sentence 2 .* allows 256"):
        features_of(translator_of(data, checkpoint), [PAIRS[0], ("a " * 300, "б")], RUSSIAN)


def test_bits_per_character_are_the_references_own(data, trained):
    translator, pairs = data.translator(trained), clean_pairs("dev", "ru", 3)
    direction, bits = Direction("en-ru", "<2ru>"), 0
    for example in translator.examples(pairs, direction):
        source, previous = (torch.tensor([side.ids]) for side in (example.encoder, example.decoder))
        logits, _ = translator.model(source, None, previous)
        bits -= logits[0].softmax(1)[range(len(example.labels)), example.labels].log2().sum().item()
    characters = len("".join(target for _, target in pairs))
    loss = loss_of(translator, pairs, direction)
    assert bits_per_character(loss) == pytest.approx(bits / characters)
