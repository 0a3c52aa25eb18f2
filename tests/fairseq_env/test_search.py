"""Our beam search finds the translations that fairseq's finds, by either way through a model."""

import pytest
import torch
from fairseq.sequence_generator import SequenceGenerator

from isomt.specs import Direction
from isomt.translation.fairseq_models import packed, search
from isomt.translation.fairseq_models.stepwise import Direct
from isomt.translation.translator import longest_translation
from support.training import TRAINING, dev_pairs

POST_NORM_AND_LEARNED = {
    **dict.fromkeys(("encoder_normalize_before", "decoder_normalize_before"), False),
    **dict.fromkeys(("encoder_learned_pos", "decoder_learned_pos", "layernorm_embedding"), True),
}


@pytest.fixture(scope="module")
def translators(data, trained, tmp_path_factory):
    options = TRAINING.options | POST_NORM_AND_LEARNED
    other = data.train(tmp_path_factory.mktemp("post-norm"), options=options, max_updates=2)
    return {"pre-norm": data.translator(trained), "post-norm": data.translator(other)}


def by_fairseq(translator, example, beam, tags):
    longest = longest_translation(example.source_length)
    generator = SequenceGenerator(
        [translator.model], translator.target.dictionary, beam, 0, longest
    )
    sample = {"net_input": translator.encoder_input([example])}
    ((best, *_),) = generator.generate(
        [], sample, prefix_tokens=torch.tensor([tags]) if tags else None
    )
    return translator.target.decode(best["tokens"].tolist())


@pytest.mark.parametrize("is_direct", [True, False])
@pytest.mark.parametrize(
    ("kind", "beam", "target_tag"),
    [
        ("pre-norm", 1, None),
        ("pre-norm", 5, None),
        ("pre-norm", 3, "<2de>"),
        ("post-norm", 4, None),
    ],
)
@torch.no_grad()
def test_the_lines_are_fairseqs(translators, monkeypatch, is_direct, kind, beam, target_tag):
    translator = translators[kind]
    batch = translator.examples(dev_pairs("ru", 8), Direction("en-ru", "<2ru>", target_tag))
    monkeypatch.setattr(packed, "can_pack", lambda model: is_direct)
    assert isinstance(translator.decoding(batch), Direct) == is_direct
    theirs = [
        by_fairseq(translator, example, beam, translator.target.tag(target_tag))
        for example in batch
    ]
    assert translator.generate(batch, beam) == theirs and all(theirs)
    monkeypatch.setattr(search, "_LOGITS_IN_CACHE", 0)
    monkeypatch.setattr(search, "_FEWEST_ROWS", 3 * beam)  # three sentences at a time
    assert translator.generate(batch, beam) == theirs


@torch.no_grad()
def test_weights_that_are_not_finite_end_in_no_error(data, trained):
    translator = data.translator(trained)
    translator.model.decoder.layer_norm.weight.fill_(torch.nan)
    batch = translator.examples(dev_pairs("ru", 3), Direction("en-ru", "<2ru>"))
    assert len(translator.generate(batch, 2)) == 3


@pytest.mark.parametrize("beam", [1, 3])
def test_no_translation_depends_on_its_batch_or_its_reference(translators, monkeypatch, beam):
    """So little training leaves most sentences to run on to their limit."""
    translator, direction = translators["post-norm"], Direction("en-ru", "<2ru>")
    monkeypatch.setattr("isomt.translation.translator._BATCH_TOKENS", 40)
    pairs = dev_pairs("ru", 10)
    examples = translator.examples(pairs, direction)
    shares = [translator.translate(examples, beam, share=slice(rank, None, 2)) for rank in (0, 1)]
    alone = [translator.examples([(source, "a")], direction) for source, _ in pairs]
    apart = [translator.translate(example, beam)[0] for example in alone]
    assert list(map(str.__add__, *shares)) == apart and len(set(map(len, apart))) > 2
