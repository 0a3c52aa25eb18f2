"""A model small enough to train in seconds, on real text."""

import sys
from dataclasses import dataclass, replace
from pathlib import Path

from isomt.corpus.preparing.binaries import binarise_pair
from isomt.corpus.preparing.settings import VocabularySpec
from isomt.corpus.preparing.vocabulary import train_vocabulary
from isomt.storage import bitext
from isomt.translation.model_files import ModelCard, load_translator
from isomt.translation.model_folder import ModelFolder
from isomt.translation.training.job import train_model
from isomt.translation.training.selection import select_checkpoint
from isomt.translation.training.settings import Schedule, Training
from support.jobs import start_job
from support.text import clean_pairs, short

TARGETS = {"ru": 600, "de": 200}
SIZES = {
    "layers": 2,
    "attention_heads": 2,
    "embed_dim": 24,
    "ffn_embed_dim": 48,
    "normalize_before": True,
}
WIDE = {"encoder_embed_dim": 64, "decoder_embed_dim": 64}  # enough for `fast_cpu`
TRAINING = Training(
    arch="transformer",
    options={
        f"{side}_{key}": size for side in ("encoder", "decoder") for key, size in SIZES.items()
    },
    dropout=0.1,
    weight_decay=1e-4,
    lr=0.01,
    warmup_updates=20,
    label_smoothing=0.1,
    clip_norm=1,
    batch_tokens=400,
    update_tokens=400,
    max_positions=256,
    max_epochs=2,
    max_updates=None,
    validation=Schedule(1, None, 1),
    snapshots=[10],
    temperature=1.0,
    seed=1,
    tokenizers={f"en-{target}": "13a" for target in TARGETS},
)


def dev_pairs(target, count=8):
    return short(clean_pairs("dev", target), count)


def interrupt(process, at_update, number):
    for line in process.stdout:
        if line.startswith("saved update") and int(line.split()[-1]) >= at_update:
            process.send_signal(number)
            break
    return process.communicate()[0]


@dataclass
class Data:
    folder: Path

    def __post_init__(self):
        self.sentencepiece, self.dictionary = self.folder / "spm.model", self.folder / "dict.txt"
        for target, rows in TARGETS.items():
            bitext.write_pairs(self.folder / f"train.{target}", clean_pairs("train", target, rows))
            bitext.write_pairs(self.folder / f"dev.{target}", dev_pairs(target))
        spec = VocabularySpec(700, "bpe", 0.999, True, "identity", 9999, ["<2de>", "<2ru>"])
        texts = [self.folder / f"train.{target}" for target in TARGETS]
        train_vocabulary(texts, spec, "size", self.folder, self.sentencepiece, self.dictionary)
        self.binaries = [self.binarise(target, [f"<2{target}>"], target) for target in TARGETS]

    def binarise(self, target, tags, name):
        sets = (self.folder / f"{split}.{target}" for split in ("train", "dev"))
        binarise_pair(f"en-{target}", *sets, [], self.sentencepiece, tags, self.folder / name)
        return self.folder / name

    def train(self, store, binaries=None, job=None, **changes):
        training, record = replace(TRAINING, **changes), store / "model.json"
        binaries = binaries or self.binaries
        train_model("m", binaries, self.sentencepiece, training, {}, store, record, **job or {})
        return ModelFolder.of_record(record)

    def translator(self, folder, device="cpu", user_code=None):
        """Of the last update."""
        roles = ["checkpoint", "sentencepiece", "dictionary"]
        files = [folder.weights(folder.finished["updates"]), self.sentencepiece, self.dictionary]
        return load_translator(ModelCard("m", "fairseq", roles, user_code=user_code), files, device)

    def start(self, store, job, **changes):
        arguments = {
            "model": "m",
            "binaries": self.binaries,
            "sentencepiece": self.sentencepiece,
            "training": replace(TRAINING, **changes),
            "lineage": {},
            "store": store,
            "output": store / "model.json",
        }
        return start_job(sys.executable, "translation.training.job:train_model", arguments | job)


def select(store, criterion="bleu"):
    """Writes the checkpoint and history.tsv beside the store's record; returns the first."""
    outputs = [store / name for name in ("best.pt", "history.tsv", "pointer.json")]
    select_checkpoint(store / "model.json", criterion, {}, *outputs)
    return outputs[0]
