"""The loaded model is the one in the files, whichever copies of its embeddings they hold."""

import pytest
import torch
import transformers
from safetensors.torch import save_file

from isomt.errors import IsomtError
from isomt.translation.model_files import load_translator
from support.hub import (
    CARD,
    PAIRS,
    SMALL,
    edit_json,
    german,
    madlad_tokenizer,
    saved,
    small_t5_config,
    small_tokenizer,
)

TABLES = {"shared", "encoder.embed_tokens", "decoder.embed_tokens", "lm_head"}


def with_separate_head(folder, config, tokenizer, kept, suffix="safetensors"):
    """Of its embeddings and its output layer, the folder holds only those that are `kept`."""
    model = saved(folder, config, tokenizer)
    model.lm_head.weight = torch.nn.Parameter(torch.randn_like(model.lm_head.weight))
    weights = {
        name: tensor.clone()
        for name, tensor in model.state_dict().items()
        if name.removeprefix("model.").removesuffix(".weight") not in TABLES - {*kept}
    }
    (folder / "model.safetensors").unlink()
    if suffix == "bin":
        torch.save(weights, folder / "pytorch_model.bin")
    elif suffix == "index":
        save_file(weights, folder / "shard.safetensors")
        (folder / "model.safetensors.index.json").write_text('{"metadata": {}}')
        shards = dict.fromkeys(weights, "shard.safetensors")
        edit_json(folder / "model.safetensors.index.json", weight_map=shards)
    else:
        save_file(weights, folder / "model.safetensors")
    return model


def assert_loads_as(folder, model):
    translator = load_translator(CARD, [folder], "cpu")
    torch.testing.assert_close(translator.model.state_dict(), model.state_dict(), rtol=0, atol=0)
    assert translator.parameter_counts()[0] == model.num_parameters()


@pytest.mark.parametrize(
    ("kept", "suffix"),
    [
        (["decoder.embed_tokens"], "safetensors"),  # as MADLAD-400 is saved
        (["decoder.embed_tokens"], "bin"),
        (["encoder.embed_tokens"], "index"),
        (["encoder.embed_tokens", "decoder.embed_tokens"], "safetensors"),
        (["shared"], "safetensors"),
    ],
)
def test_t5_keeps_its_embeddings_apart_from_its_output_layer(tmp_path, kept, suffix):
    config = small_t5_config()
    model = with_separate_head(tmp_path, config, madlad_tokenizer(), [*kept, "lm_head"], suffix)
    edit_json(tmp_path / "config.json", tie_word_embeddings=False)
    assert_loads_as(tmp_path, model)


def test_so_does_a_family_whose_weights_have_a_prefix(tmp_path):
    config = transformers.M2M100Config(vocab_size=700, **SMALL)
    tokenizer, kept = small_tokenizer(tmp_path, "m2m"), ["decoder.embed_tokens", "lm_head"]
    assert_loads_as(tmp_path, with_separate_head(tmp_path, config, tokenizer, kept))


@pytest.mark.parametrize(("kept", "lacking"), [("shared", "lm_head"), ("lm_head", "shared")])
def test_neither_stands_in_for_the_other_where_the_config_keeps_them_apart(tmp_path, kept, lacking):
    with_separate_head(tmp_path, small_t5_config(), madlad_tokenizer(), [kept])
    edit_json(tmp_path / "config.json", tie_word_embeddings=False)
    with pytest.raises(IsomtError, match=f"no weights for {lacking}.*tie_word_embeddings"):
        load_translator(CARD, [tmp_path], "cpu")


def test_umt5_does_not_scale_for_an_output_layer_that_is_not_tied(tmp_path):
    config = small_t5_config(transformers.UMT5Config)
    model = with_separate_head(tmp_path, config, madlad_tokenizer(), ["shared", "lm_head"])
    edit_json(tmp_path / "config.json", tie_word_embeddings=False)
    translator = load_translator(CARD, [tmp_path], "cpu")
    output = translator.run(translator.examples(PAIRS[:1], german()))
    torch.testing.assert_close(output.logits(), model.lm_head(output.states["decoder"][-1]))
