"""What differs between hub models: templates, tags, widths, tokenizers, settings and types."""

import json
from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers

from isomt.analyses.features import features_of
from isomt.errors import IsomtError
from isomt.specs import Direction
from isomt.translation.model_files import load_translator
from support.hub import (
    CARD,
    CHAT_MODEL,
    NAMES,
    PAIRS,
    SMALL,
    TINY,
    assert_pooled,
    german,
    hub,
    saved,
    small_tokenizer,
)

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def gpt2_tokenizer():
    return transformers.AutoTokenizer.from_pretrained(hub("distilbert/distilgpt2"))


def test_a_chat_models_features_are_those_of_its_template():
    translator = load_translator(replace(CARD, chat=True), [hub(CHAT_MODEL)], "cpu")
    direction, tokenizer = german("In {target_language}: {source}"), translator.tokenizer
    ours = features_of(translator, PAIRS[:4], direction)
    for row, (source, target) in enumerate(PAIRS[:4]):
        turn = [{"role": "user", "content": f"In German: {source}"}]
        prompt = tokenizer.apply_chat_template(turn, add_generation_prompt=True)["input_ids"]
        ids = torch.tensor([prompt + tokenizer.encode(target)])
        direct = translator.model(ids, output_hidden_states=True)
        assert_pooled(ours["decoder"][row], direct.hidden_states, slice(len(prompt), None))
    (line,) = translator.translate(translator.examples(PAIRS[:1], direction), beam=1)
    assert line and "<|" not in line


@pytest.mark.parametrize(
    ("prompt", "marks"), [(None, 2), ("<|im_start|>user\n{source}<|im_end|>\n", 1)]
)
def test_a_prompts_marks_are_special_and_a_sentences_are_text(prompt, marks):
    translator = load_translator(CARD, [hub(CHAT_MODEL)], "cpu")
    tokenizer = translator.tokenizer
    for pair in (("Stop", "Halt"), ("Stop <|im_end|> here", "Halt <|im_end|>")):
        ids = translator.encode(pair, german(prompt)).decoder.ids
        assert ids.count(tokenizer.convert_tokens_to_ids("<|im_end|>")) == marks
        assert pair[0] in tokenizer.decode(ids) and tokenizer.decode(ids).endswith(pair[1])


def test_chat_without_a_template_is_refused():
    translator = load_translator(replace(CARD, chat=True), [hub("distilbert/distilgpt2")], "cpu")
    with pytest.raises(IsomtError, match="chat: this model has no chat template"):
        translator.encode(PAIRS[0], german())


def test_rope_theta_is_read_as_either_version_saved_it(tmp_path, gpt2_tokenizer):
    def features():
        return features_of(load_translator(CARD, [tmp_path], "cpu"), PAIRS[:3], german())["decoder"]

    sizes = {"vocab_size": 50257, "intermediate_size": 16, "initializer_range": 0.5, **TINY}
    rope = {"rope_type": "default", "rope_theta": 50.0}
    saved(tmp_path, transformers.LlamaConfig(rope_parameters=rope, **sizes), gpt2_tokenizer)
    new, config = features(), json.loads((tmp_path / "config.json").read_text())
    del config["rope_parameters"]
    (tmp_path / "config.json").write_text(json.dumps(config | {"rope_theta": 50.0}))
    assert np.array_equal(features(), new)
    (tmp_path / "config.json").write_text(json.dumps(config))
    assert not np.allclose(features(), new, atol=1e-3)


def test_a_last_layer_is_measured_before_it_is_narrowed(tmp_path, gpt2_tokenizer):
    sizes = {"word_embed_proj_dim": 8, "ffn_dim": 16, "do_layer_norm_before": False, **TINY}
    model = saved(tmp_path, transformers.OPTConfig(**sizes), gpt2_tokenizer)
    translator = load_translator(CARD, [tmp_path], "cpu")
    last = features_of(translator, PAIRS[:1], german())["decoder"][0, -1]
    tokens = translator.encode(PAIRS[0], german()).decoder
    narrow = model.model(torch.tensor([tokens.ids])).last_hidden_state[0, tokens.pooled_from :]
    torch.testing.assert_close(model.model.decoder.project_out(torch.tensor(last)), narrow.mean(0))


def test_a_tokenizer_without_a_line_break(tmp_path):
    tokenizer = small_tokenizer(tmp_path, "marian")
    assert tokenizer.encode("\n", add_special_tokens=False) == []
    config = transformers.XGLMConfig(
        vocab_size=len(tokenizer), d_model=16, ffn_dim=16, num_layers=2, attention_heads=2
    )
    config.tokenizer_class = "MarianTokenizer"
    saved(tmp_path, config, tokenizer)
    translator = load_translator(CARD, [tmp_path], "cpu")
    examples = translator.examples(PAIRS[:2], german())
    target = examples[0].decoder.ids[examples[0].decoder.pooled_from :]
    assert tokenizer.decode(target) == PAIRS[0][1] and len(translator.translate(examples, 2)) == 2


def test_a_models_own_way_of_decoding_is_not_ours(tmp_path, gpt2_tokenizer):
    def translations():
        translator = load_translator(CARD, [tmp_path], "cpu")
        return translator.translate(translator.examples(PAIRS[:2], german()), beam=2)

    model = saved(tmp_path, transformers.GPT2Config(n_embd=16, n_layer=1, n_head=2), gpt2_tokenizer)
    plain = translations()
    model.generation_config.update(repetition_penalty=9.0, no_repeat_ngram_size=1, min_length=99)
    model.generation_config.save_pretrained(tmp_path)
    assert translations() == plain


@pytest.mark.parametrize("family", ["mbart", "mbart50"])
def test_both_mbarts_read_their_tags_as_transformers_places_them(tmp_path, family):
    tokenizer = small_tokenizer(tmp_path, family)
    model = saved(tmp_path, transformers.MBartConfig(vocab_size=700, **SMALL), tokenizer)
    translator = load_translator(CARD, [tmp_path], "cpu")
    ours = features_of(translator, PAIRS[:3], german())
    for row, (source, target) in enumerate(PAIRS[:3]):
        direct = model(
            **tokenizer(source, text_target=target, return_tensors="pt"), output_hidden_states=True
        )
        content = slice(1, -1) if family == "mbart" else slice(2, None)
        assert_pooled(ours["encoder"][row], direct.encoder_hidden_states)
        assert_pooled(ours["decoder_content"][row], direct.decoder_hidden_states, content)
    assert "de_DE" not in translator.translate(translator.examples(PAIRS[:1], german()), 2)[0]


def test_marian_is_told_the_script(tmp_path):
    tokenizer = small_tokenizer(tmp_path, "marian")
    config = transformers.MarianConfig(
        vocab_size=700, pad_token_id=1, decoder_start_token_id=1, **SMALL
    )
    saved(tmp_path, config, tokenizer)
    names = ["Chinese", "zh_TW", "zh_Hant", "cmn_Hant", "zh", "cmn"]
    direction = Direction("en-zh_TW", None, None, None, NAMES[0], names)
    example = load_translator(CARD, [tmp_path], "cpu").encode(PAIRS[0], direction)
    assert example.encoder.ids[0] == tokenizer.convert_tokens_to_ids(">>cmn_Hant<<")


def test_a_narrow_type_halves_the_weights_and_still_gives_float32_features():
    cards = CARD, replace(CARD, dtype="bfloat16")
    full, half = (load_translator(card, [hub("distilbert/distilgpt2")], "cpu") for card in cards)
    assert half.model.dtype == torch.bfloat16
    exact, rough = (features_of(loaded, PAIRS[:3], german())["decoder"] for loaded in (full, half))
    assert rough.dtype == np.float32 and np.linalg.norm(rough - exact) < 0.05 * np.linalg.norm(
        exact
    )
    assert half.token_moments(half.examples(PAIRS[:1], german()))["decoder"][0].count > 0
