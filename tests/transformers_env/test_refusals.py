"""Models that would give scores, and must not."""

from dataclasses import replace

import pytest
import transformers

from isomt.analyses.plausibility import check_import
from isomt.analyses.score_tables import Identity
from isomt.errors import IsomtError
from isomt.storage import bitext
from isomt.translation.model_files import ModelFiles, load_translator
from isomt.translation.plausibility import likely_fault
from support.hub import CARD, PAIRS, TINY, german, hub, madlad_tokenizer, saved

pytestmark = pytest.mark.slow
SIZES = {"vocab_size": 70, "intermediate_size": 16, "initializer_range": 0.3, **TINY}


@pytest.mark.parametrize(
    ("kind", "dtype", "max_loss"),
    [
        ("XLMRobertaForMaskedLM", "float32", None),
        ("XLMRobertaForMaskedLM", "bfloat16", 1000),
        ("BertModel", "float32", 1000),  # without an output layer, as LaBSE
        ("DistilBertForMaskedLM", "float32", 1000),  # which has no causal class
    ],
)
def test_an_encoder_is_refused_as_one(tmp_path, kind, dtype, max_loss):
    model_class = getattr(transformers, kind)
    model_class(model_class.config_class(**SIZES)).save_pretrained(tmp_path)
    madlad_tokenizer().save_pretrained(tmp_path)
    bitext.write_pairs(tmp_path / "dev", PAIRS[:2])
    model, sets = ModelFiles([tmp_path], replace(CARD, dtype=dtype)), [tmp_path / "dev"]
    outputs = tmp_path / "out", tmp_path / "prompts"
    with pytest.raises(IsomtError, match=r"is an encoder, .* Set `huggingface`") as refusal:
        check_import(model, Identity({"system": kind}), [german()], sets, *outputs, max_loss)
    assert "max_loss" not in str(refusal.value)


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
@pytest.mark.parametrize(
    ("kind", "settings"),
    [("BertConfig", {"is_decoder": True}), ("MixtralConfig", {"num_key_value_heads": 2})],
)
def test_a_model_that_reads_from_the_left_is_no_encoder(tmp_path, kind, settings, dtype):
    saved(tmp_path, getattr(transformers, kind)(**SIZES, **settings), madlad_tokenizer())
    assert load_translator(replace(CARD, dtype=dtype), [tmp_path], "cpu").name == "decoder-only"


@pytest.fixture
def t5():
    return load_translator(CARD, [hub("google-t5/t5-small")], "cpu")


def fault_of(translator, pairs, direction, card=CARD):
    loss = translator.loss(translator.examples(pairs, direction))
    return likely_fault(translator, card, direction, pairs, loss)


def test_a_hub_model_that_ignores_its_source_is_implausible():
    flan = load_translator(CARD, [hub("google/flan-t5-small")], "cpu")
    assert fault_of(flan, PAIRS[:6], german()) is None
    # What transformers makes of MADLAD-400. Its loss stays far below that of guessing.
    flan.model.encoder.embed_tokens.weight = flan.model.lm_head.weight
    assert "wrong sources do just as well" in fault_of(flan, PAIRS[:6], german())


@pytest.mark.parametrize("copies", [1, 3])
def test_a_sentence_is_not_its_own_wrong_source(t5, copies):
    assert fault_of(t5, PAIRS[:1] * copies, german()) is None


def test_a_wrong_source_tag_is_noticed_beside_a_right_target_tag(t5):
    right, wrong = "translate English to German:", "translate English to French:"
    t5.select_languages = lambda direction: direction.source_tag + " {source}"
    card = replace(CARD, language_tags=[right, wrong])
    direction = replace(german(), source_tag=right, target_tag="__de__")
    assert fault_of(t5, PAIRS[:4], direction, card) is None
    fault = fault_of(t5, PAIRS[:4], replace(direction, source_tag=wrong), card)
    assert f"{right} in place of {wrong}" in fault
