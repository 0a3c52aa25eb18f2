"""Encoders and language models on text in one language, and the states before a final norm."""

from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers

from isomt.analyses.features import features_of
from isomt.analyses.plausibility import check_import
from isomt.analyses.score_tables import Identity
from isomt.errors import IsomtError
from isomt.specs import Direction
from isomt.storage import bitext
from isomt.translation.model_files import ModelFiles, load_translator
from support.hub import CARD, PAIRS, TINY, assert_pooled, german, hub, madlad_tokenizer, saved

pytestmark = pytest.mark.slow
ALONE = Direction("de")
SIZES = {"vocab_size": 70, "intermediate_size": 16, "initializer_range": 0.3, **TINY}


def saved_encoder(folder, kind, **settings):
    model_class = getattr(transformers, kind)
    model = model_class(model_class.config_class(**SIZES, **settings)).eval()
    model.save_pretrained(folder)
    madlad_tokenizer().save_pretrained(folder)
    return model.base_model


@pytest.mark.parametrize(
    ("kind", "has_a_final_norm"),
    [
        ("BertModel", False),
        ("XLMRobertaForMaskedLM", False),  # saved without the pooler that its base model has
        ("DistilBertForMaskedLM", False),
        ("XLMWithLMHeadModel", False),
        ("XLMRobertaXLForMaskedLM", True),
    ],
)
def test_an_encoders_states_are_those_of_transformers(tmp_path, kind, has_a_final_norm):
    model = saved_encoder(tmp_path, kind, pad_token_id=1)
    translator = load_translator(CARD, [tmp_path], "cpu")
    ours = features_of(translator, PAIRS[:4], ALONE)
    for row, (_, sentence) in enumerate(PAIRS[:4]):
        ids = translator.tokenizer(sentence, return_tensors="pt")["input_ids"]
        direct = model(ids, output_hidden_states=True)
        layers = [*direct.hidden_states[:-1], direct.last_hidden_state]
        assert_pooled(ours["encoder"][row], layers)
        assert_pooled(ours["encoder_content"][row], layers, slice(-1))
    assert "decoder" not in ours and ("encoder_before_norm" in ours) == has_a_final_norm


def test_an_encoder_that_lacks_a_script_is_refused(tmp_path):
    saved_encoder(tmp_path, "BertModel")
    transformers.BertTokenizer().save_pretrained(tmp_path)  # which has special tokens alone
    bitext.write_pairs(tmp_path / "dev", [("Окно открыто с утра", "Окно открыто с утра")])
    model, outputs = ModelFiles([tmp_path], CARD), (tmp_path / "out", tmp_path / "prompts")
    with pytest.raises(IsomtError, match=r"in ru, .* tokens are unknown"):
        check_import(
            model, Identity({"system": "m"}), [Direction("ru")], [tmp_path / "dev"], *outputs
        )


def test_a_language_model_reads_a_sentence_after_a_token_that_is_not_measured():
    translator = load_translator(CARD, [hub("distilbert/distilgpt2")], "cpu")
    ours, tokenizer = features_of(translator, PAIRS[:3], ALONE), translator.tokenizer
    for row, (_, sentence) in enumerate(PAIRS[:3]):
        ids = torch.tensor([[tokenizer.bos_token_id, *tokenizer.encode(sentence)]])
        direct = translator.model(ids, labels=ids, output_hidden_states=True)
        assert_pooled(ours["decoder"][row], direct.hidden_states, slice(1, None))
    loss = translator.loss(translator.examples(PAIRS[2:3], ALONE))
    assert loss == pytest.approx(direct.loss.item(), rel=1e-5)


def test_t5s_states_before_its_final_norms_are_those_of_a_model_without_them():
    translator = load_translator(CARD, [hub("google-t5/t5-small")], "cpu")
    ours = features_of(translator, PAIRS[:3], german())
    for side in ("decoder", "encoder"):  # in this order, since the decoder reads the encoder
        getattr(translator.model, side).final_layer_norm = torch.nn.Identity()
        bare = features_of(translator, PAIRS[:3], german())
        for name in (side, f"{side}_content"):
            assert np.array_equal(ours[f"{name}_before_norm"][:, 0], bare[name][:, -1])
        assert f"{side}_before_norm" not in bare
    with pytest.raises(IsomtError, match="an encoder-decoder, which needs a language pair"):
        translator.encode(PAIRS[0], ALONE)


def test_gemma_3n_is_refused_by_name(tmp_path):
    for config in (transformers.Gemma3nTextConfig(), transformers.Gemma3nConfig()):
        config.save_pretrained(tmp_path)
        with pytest.raises(IsomtError, match="Gemma 3n carries four streams"):
            load_translator(CARD, [tmp_path], "cpu")


def test_translategemma_is_refused_by_name_with_a_way_out_that_works(tmp_path):
    tokenizer = madlad_tokenizer()
    tokenizer.chat_template = "{{ messages[0]['content'][0]['source_lang_code'].lower() }}"
    vision = {**TINY, "intermediate_size": 16, "image_size": 28, "patch_size": 14}
    text = {**SIZES, "num_key_value_heads": 2, "head_dim": 8}
    config = transformers.Gemma3Config(
        text_config=text, vision_config=vision, mm_tokens_per_image=4
    )
    saved(tmp_path, config, tokenizer)
    with pytest.raises(IsomtError, match="TranslateGemma's template"):
        features_of(load_translator(CARD, [tmp_path], "cpu"), PAIRS[:2], german())
    translator = load_translator(replace(CARD, chat=False), [tmp_path], "cpu")
    direction = german("German: {source}")
    assert features_of(translator, PAIRS[:2], direction)["decoder_before_norm"].shape == (2, 1, 16)
    assert len(translator.translate(translator.examples(PAIRS[:1], direction), beam=1)) == 1
