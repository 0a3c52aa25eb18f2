"""Hub models for tests, real and small, and their states by a direct computation."""

import io
import json
import string

import numpy as np
import pytest
import sentencepiece
import torch
import transformers

from isomt.analyses.features import features_of
from isomt.specs import Direction
from isomt.translation.model_files import ModelCard, load_translator
from support.jobs import start_job
from support.text import ENVS, ROOT, clean_pairs

CARD = ModelCard("theirs", "huggingface", ["folder"])
PAIRS = clean_pairs("dev", "de", 12)
NAMES = (["English", "en", "eng", "eng_Latn"], ["German", "de", "deu", "deu_Latn"])
CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TINY = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
SMALL_T5 = {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_layers": 2, "num_heads": 2}
OTHER_TAGS = (">>cmn<<", ">>cmn_Hans<<", ">>cmn_Hant<<")
SMALL = {
    "d_model": 16,
    "encoder_layers": 2,
    "decoder_layers": 3,
    "encoder_ffn_dim": 16,
    "decoder_ffn_dim": 16,
}


def german(prompt=None):
    return Direction("en-de", None, None, prompt, *NAMES)


def hub(name):
    folder = ROOT / "cache" / "huggingface" / name.replace("/", "--")
    if not folder.exists():
        arguments = {"name": name, "output": folder}
        job = start_job(ENVS / "download/bin/python", "downloads.hub:download_hub_model", arguments)
        output = job.communicate()[0]
        assert job.returncode == 0, output
    return folder


def saved(folder, config, tokenizer):
    is_seq2seq = config.is_encoder_decoder
    kind = transformers.AutoModelForSeq2SeqLM if is_seq2seq else transformers.AutoModelForCausalLM
    model = kind.from_config(config).eval()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return model


def edit_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def assert_pooled(ours, layers, span=slice(None)):
    direct = torch.stack([layer[0, span].mean(0) for layer in layers]).detach().numpy()
    scale = np.abs(direct).max(axis=1, keepdims=True)  # T5's states reach the thousands
    np.testing.assert_allclose(ours / scale, direct / scale, atol=1e-5)


def compare_with_direct(folder, tokenizer, prefix, source_tags, target_tags):
    translator = load_translator(CARD, [folder], "cpu")
    ours, model = (
        features_of(translator, PAIRS, german()),
        transformers.AutoModelForSeq2SeqLM.from_pretrained(folder),
    )
    for row, (source, target) in enumerate(PAIRS):
        batch = tokenizer(prefix + source, text_target=target, return_tensors="pt")
        direct = model(**batch, output_hidden_states=True)
        assert_pooled(ours["encoder"][row], direct.encoder_hidden_states)
        assert_pooled(ours["decoder"][row], direct.decoder_hidden_states)
        assert_pooled(
            ours["encoder_content"][row], direct.encoder_hidden_states, slice(source_tags, -1)
        )
        assert_pooled(
            ours["decoder_content"][row], direct.decoder_hidden_states, slice(1 + target_tags, None)
        )
    examples = translator.examples(PAIRS, german())
    logits, labels = direct.logits[0, target_tags:], batch["labels"][0, target_tags:]
    without_tags = torch.nn.functional.cross_entropy(logits, labels).item()
    assert translator.loss(examples[-1:]) == pytest.approx(without_tags, rel=1e-5)
    return translator, examples, model


def small_tokenizer(folder, family):
    model = io.BytesIO()
    sentences = iter([side for pair in clean_pairs("train", "de", 500) for side in pair])
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=sentences,
        model_writer=model,
        vocab_size=400,
        model_type="unigram" if family.startswith("mbart") else "bpe",
        minloglevel=2,
    )
    (folder / "pieces").write_bytes(model.getvalue())
    pieces, vocabulary = str(folder / "pieces"), str(folder / "pieces.json")
    listed = sentencepiece.SentencePieceProcessor(pieces).id_to_piece(list(range(3, 400)))
    tokens = ["<s>", "<pad>", "</s>", "<unk>", ">>deu<<", *OTHER_TAGS, *listed]
    (folder / "pieces.json").write_text(
        json.dumps({token: index for index, token in enumerate(tokens)})
    )
    if family == "marian":
        return transformers.MarianTokenizer(pieces, pieces, vocabulary)
    if family == "m2m":
        return transformers.M2M100Tokenizer(vocabulary, pieces, src_lang="en", tgt_lang="de")
    kind, source, target = {
        "nllb": (transformers.NllbTokenizer, "eng_Latn", "deu_Latn"),
        "mbart": (transformers.MBartTokenizer, "en_XX", "de_DE"),
        "mbart50": (transformers.MBart50Tokenizer, "en_XX", "de_DE"),
    }[family]
    (folder / "bare").mkdir()
    (folder / "bare/sentencepiece.bpe.model").write_bytes(model.getvalue())
    codes = {"extra_special_tokens": [source, target]} if family == "nllb" else {}
    return kind.from_pretrained(folder / "bare", src_lang=source, tgt_lang=target, **codes)


def madlad_tokenizer():
    """Of single letters, with MADLAD-400's order of special tokens and its kind of tags."""
    tags = ["<2de>", "<2zh>", "<2zh_Hant>"]
    pieces = ["<unk>", "<s>", "</s>", *tags, "▁", *string.ascii_letters, *".,:"]
    vocabulary = [(piece, -1.0) for piece in pieces]
    return transformers.T5Tokenizer(vocab=vocabulary, pad_token="<s>", extra_ids=0)


def small_t5_config(kind=transformers.T5Config, **settings):
    return kind(vocab_size=70, decoder_start_token_id=0, **SMALL_T5, **settings)
