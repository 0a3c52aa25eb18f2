"""Fine-tuning in our loop, with small models of the real classes and their real tokenizers."""

import signal
from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers

from isomt.corpus.preparing.binaries import gather_text
from isomt.storage import bitext
from isomt.translation import checkpoints, serving
from isomt.translation.hub_models.training.trainable import HubTrainable
from isomt.translation.hub_models.training.updates import BETAS
from isomt.translation.model_files import ModelCard, ModelFiles
from isomt.translation.model_folder import ModelFolder
from isomt.translation.stored_model import StoredModel
from isomt.translation.training.attempt import Attempt, Machine
from isomt.translation.training.job import train_model
from isomt.translation.training.loop import TrainingLoop
from isomt.translation.training.settings import Schedule, Start, Training
from isomt.translation.training.team import Team
from support.hub import CHAT_MODEL, SMALL_T5, TINY, german, hub, saved
from support.text import clean_pairs, short

TRAINING = Training(
    **{"lr": 0.01, "warmup_updates": 2, "clip_norm": 1, "weight_decay": 0.01, "max_updates": 4},
    **{"batch_tokens": 200, "update_tokens": 200, "snapshots": [2], "temperature": 1, "seed": 1},
    validation=Schedule(None, None, 1),
    tokenizers={"en-de": "13a"},
)
PAIRS = short(clean_pairs("train", "de", 400), 40)


@pytest.fixture(scope="module", params=["t5", "llama"])
def start(request, tmp_path_factory):
    folder, is_t5 = tmp_path_factory.mktemp(request.param), request.param == "t5"
    name = "google-t5/t5-small" if is_t5 else CHAT_MODEL
    tokenizer = transformers.AutoTokenizer.from_pretrained(hub(name))
    sizes = {"vocab_size": len(tokenizer)}
    if is_t5:
        config = transformers.T5Config(**sizes, **SMALL_T5, decoder_start_token_id=0)
    else:
        config = transformers.LlamaConfig(**sizes, **TINY, intermediate_size=16)
    torch.manual_seed(0)
    saved(folder, config, tokenizer)
    return folder


@pytest.fixture(scope="module")
def text(tmp_path_factory):
    folder = tmp_path_factory.mktemp("text")
    bitext.write_pairs(folder / "train", PAIRS)
    bitext.write_pairs(folder / "dev", PAIRS[:2])
    gather_text("en-de", folder / "train", folder / "dev", [], folder / "en-de")
    return folder / "en-de"


def recipe(start, rank=None, **changes):
    chat = "llama" in start.name
    return replace(
        TRAINING, start=Start("huggingface", "float32", chat, [german()], rank), **changes
    )


def fine_tune(start, text, store, rank):
    record = store / "model.json"
    train_model("m", [text], None, recipe(start, rank), {}, store, record, start_files=[start])
    return ModelFolder.of_record(record)


def plain_batch(tokenizer, pairs):
    """As transformers' own guides prepare one."""
    if not tokenizer.chat_template:
        sources = [f"translate English to German: {source}" for source, _ in pairs]
        targets = [target for _, target in pairs]
        batch = tokenizer(sources, text_target=targets, padding=True, return_tensors="pt")
        batch["labels"][batch["labels"] == tokenizer.pad_token_id] = -100
        return batch
    request = "Translate from English to German. Answer with the translation alone.\n\n{}"
    turns = [[{"role": "user", "content": request.format(source)}] for source, _ in pairs]
    prompts = tokenizer.apply_chat_template(turns, tokenize=False, add_generation_prompt=True)
    texts = [prompt + pair[1] + "<|im_end|>" for prompt, pair in zip(prompts, pairs, strict=True)]
    batch = tokenizer(texts, padding=True, return_tensors="pt")
    labels = batch["input_ids"].masked_fill(batch["attention_mask"] == 0, -100)
    for row, ids in enumerate(tokenizer(prompts)["input_ids"]):
        labels[row, : len(ids)] = -100
    return {**batch, "labels": labels}


def test_the_first_losses_are_a_plain_loops(start, text, tmp_path):
    training = recipe(start, dropout=0, label_smoothing=0)
    machine = Machine("cpu", 1, "fp32", 999)
    attempt = Attempt(
        "m", ModelFolder(tmp_path), [text], None, training, machine, None, "", [start]
    )
    ours = HubTrainable(attempt, Team())
    model = ours.translator.auto_class.from_pretrained(start).eval()
    tokenizer = transformers.AutoTokenizer.from_pretrained(start)
    optimizer = torch.optim.AdamW(model.parameters(), 0.01, BETAS, weight_decay=0.01)
    schedule = transformers.get_inverse_sqrt_schedule(optimizer, 2)
    for updates, step in enumerate(list(ours.begin_epoch(1))[:4]):
        schedule.step()
        loss = model(**plain_batch(tokenizer, [PAIRS[row] for row in np.concatenate(step)])).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimizer.step()
        optimizer.zero_grad()
        tokens = ours.sizes(step)[0]
        assert ours.update(step, tokens, updates)[0] / tokens == pytest.approx(loss.item(), 1e-5)


@pytest.mark.parametrize("rank", [None, 2], ids=["in full", "lora"])
def test_it_resumes_and_is_loaded_and_exported_as_trained(start, text, tmp_path, monkeypatch, rank):
    def stop_at_the_snapshot(loop, real=TrainingLoop._save_weights):
        real(loop)
        signal.raise_signal(signal.SIGTERM)

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(TrainingLoop, "_save_weights", stop_at_the_snapshot)
        fine_tune(start, text, tmp_path, rank)
    resumed, unbroken = (
        fine_tune(start, text, store, rank) for store in (tmp_path, tmp_path / "b")
    )
    weights = [checkpoints.load(folder.weights(4))["model"] for folder in (resumed, unbroken)]
    torch.testing.assert_close(*weights, rtol=0, atol=0)
    save = checkpoints.load(resumed.resume_point(4))
    assert all("lora_" in name for name in save["model"]) == bool(rank)
    assert len(save["optimizer"]["state"]) == len(save["model"])

    card = ModelCard("m", "huggingface", ["checkpoint", "folder"])
    stored = StoredModel(ModelFiles([resumed.weights(4), start], card), [german()], 1, {}, [])
    serving.export_model(stored, tmp_path / "export")
    validated = next(row["value"] for row in resumed.finished["history"] if row["metric"] == "loss")
    for model in (stored.model, StoredModel.open(tmp_path / "export").model):
        translator = model.load("cpu")
        assert translator.loss(translator.examples(PAIRS[:2], german())) == pytest.approx(
            validated, 1e-5
        )
