import json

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
from isomt.translation.hub_models import families
from isomt.translation.model_files import ModelFiles, load_translator
from isomt.translation.shifting import Shifted, mean_output
from support.examples import FILES
from support.hub import (
    CARD,
    NAMES,
    PAIRS,
    SMALL,
    assert_pooled,
    compare_with_direct,
    german,
    hub,
    small_tokenizer,
)
from support.pretend_cuda import pretend_cuda
from support.text import clean_pairs

pytestmark = pytest.mark.slow


def test_on_a_gpu_a_hub_model_gives_what_it_does_on_the_cpu():
    def results(device):
        translator = load_translator(CARD, [hub("google-t5/t5-small")], device)
        translations = translator.translate(translator.examples(PAIRS[:2], german()), beam=2)
        return translations, features_of(translator, PAIRS[:2], german())["decoder"]

    translations, states = results("cpu")
    with pretend_cuda():
        on_gpu = results("cuda")
    assert on_gpu[0] == translations
    assert on_gpu[1] == pytest.approx(states, abs=1e-5 * abs(states).max())


@pytest.mark.parametrize(
    ("name", "prompt"),
    [("google-t5/t5-small", None), ("distilbert/distilgpt2", "{source}\nGerman:")],
)
def test_a_shift_moves_its_layer_and_one_of_size_zero_changes_no_translation(name, prompt):
    plain = load_translator(CARD, [hub(name)], "cpu")
    examples = plain.examples(PAIRS[:3], german(prompt))
    mean, before = mean_output(plain, 2, examples), plain.translate(examples, beam=2)
    assert Shifted(plain, 2, 0 * mean).translate(examples, beam=2) == before
    assert Shifted(plain, 2, -20 * mean).translate(examples, beam=2) != before
    layer = len(plain.decoder_layers()) - 1
    last, shifted = (
        model.pooled_states(examples)["decoder"] for model in (plain, Shifted(plain, 2, mean))
    )
    assert np.array_equal(last[:, 1], shifted[:, 1]) and not np.allclose(
        last[:, layer], shifted[:, layer]
    )


def test_t5_with_real_weights():
    folder, prefix = hub("google-t5/t5-small"), "translate English to German: "
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    translator, examples, model = compare_with_direct(folder, tokenizer, prefix, 5, 0)
    direct = [
        model.generate(
            **tokenizer(prefix + source, return_tensors="pt"), num_beams=5, max_new_tokens=200
        )[0]
        for source, _ in PAIRS
    ]
    assert translator.translate(examples, beam=5) == tokenizer.batch_decode(
        direct, skip_special_tokens=True
    )


def test_t5_is_refused_for_a_script_that_it_lacks(tmp_path):
    bitext.write_pairs(tmp_path / "dev", clean_pairs("dev", "zh", 10))
    chinese = Direction("en-zh", None, None, None, NAMES[0], ["Chinese"])
    with pytest.raises(IsomtError, match="tokens are unknown"):
        check_import(
            ModelFiles([hub("google-t5/t5-small")], CARD),
            Identity({"system": "t5"}),
            [chinese],
            [tmp_path / "dev"],
            tmp_path / "out",
            tmp_path / "prompts",
        )


def test_a_decoder_only_model_with_real_weights():
    folder = hub("distilbert/distilgpt2")
    translator = load_translator(CARD, [folder], "cpu")
    direction, pairs = (
        german("{source_language}: {source}\n{target_language}:"),
        [*PAIRS, ("{x}", "{y}")],
    )
    ours = features_of(translator, pairs, direction)
    tokenizer, model = (
        auto_class.from_pretrained(folder)
        for auto_class in (transformers.AutoTokenizer, transformers.AutoModel)
    )
    for row, (source, target) in enumerate(pairs):
        prompt, answer = (
            tokenizer.encode(f"English: {source}\nGerman:"),
            tokenizer.encode(f" {target}"),
        )
        direct = model(torch.tensor([prompt + answer]), output_hidden_states=True)
        assert_pooled(ours["decoder"][row], direct.hidden_states, slice(len(prompt), None))
        assert ours["decoder_tokens"][row] == len(answer)
    assert "encoder" not in ours
    by_default = features_of(translator, pairs, german())
    assert np.array_equal(by_default["decoder"], ours["decoder"])


def as_version_4_saved_it(folder, tokenizer):
    settings = json.loads((folder / "tokenizer_config.json").read_text())
    tags = {"extra_special_tokens": {}, "additional_special_tokens": tokenizer.extra_special_tokens}
    (folder / "tokenizer_config.json").write_text(json.dumps(settings | tags, default=str))


@pytest.mark.parametrize(
    ("family", "prefix", "target_tag"),
    [("marian", ">>deu<< ", None), ("m2m", "", "__de__"), ("nllb", "", "deu_Latn")],
)
def test_small_random_models_of_the_real_classes(tmp_path, monkeypatch, family, prefix, target_tag):
    tokenizer = small_tokenizer(tmp_path, family)
    tokenizer.save_pretrained(tmp_path)
    if family == "nllb":
        as_version_4_saved_it(tmp_path, tokenizer)
    start = {"marian": tokenizer.pad_token_id}.get(family, tokenizer.eos_token_id)
    kind = transformers.MarianConfig if family == "marian" else transformers.M2M100Config
    config = kind(
        vocab_size=len(tokenizer) if family == "marian" else 700,  # M2M's tags come after its size
        pad_token_id=1,
        eos_token_id=2,
        forced_eos_token_id=2,
        decoder_start_token_id=start,
        **SMALL,
    )
    transformers.AutoModelForSeq2SeqLM.from_config(config).save_pretrained(tmp_path)
    translator, examples, _ = compare_with_direct(
        tmp_path, tokenizer, prefix, 1, int(bool(target_tag))
    )
    decoded, generate = [], translator.model.generate

    def recorded(**options):
        decoded.extend(generate(**options))
        return torch.tensor([[*decoded[0][:2], 9]])

    monkeypatch.setattr(translator.model, "generate", recorded)
    translator.translate(examples[:1], beam=2)
    assert not target_tag or decoded[0][1] == tokenizer.convert_tokens_to_ids(target_tag)
    with pytest.raises(IsomtError, match="language_names: unknown language 'xx'"):
        translator.encode(PAIRS[0], Direction("en-xx", None, None, None, NAMES[0], ["xx"]))


def test_the_docs_family_is_one_file(tmp_path, monkeypatch):
    tokenizer = small_tokenizer(tmp_path, "marian")
    tokenizer.save_pretrained(tmp_path)
    config = transformers.BartConfig(
        vocab_size=len(tokenizer), tokenizer_class="MarianTokenizer", **SMALL
    )
    transformers.AutoModelForSeq2SeqLM.from_config(config).save_pretrained(tmp_path)
    with pytest.raises(IsomtError, match="'bart' is not among"):
        load_translator(CARD, [tmp_path], "cpu")
    (tmp_path / "families").mkdir()
    code = FILES["workflow/scripts/isomt/translation/hub_models/families/bart.py"]
    (tmp_path / "families/bart.py").write_text(code)
    monkeypatch.setattr(families, "__path__", [*families.__path__, str(tmp_path / "families")])
    translator, examples, _ = compare_with_direct(tmp_path, tokenizer, "", 0, 0)
    assert type(translator).__name__ == "Bart" and len(translator.translate(examples[:1], 1)) == 1
