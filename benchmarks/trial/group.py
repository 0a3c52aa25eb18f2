"""The Multi30k group from text to scores, through the functions that the workflow's rules call.

Each step is a piece of the trial: `python -m trial.group FOLDER STEP SUBJECT`.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

from isomt.analyses.features import dump_features
from isomt.analyses.translations import read_lines, translate
from isomt.corpus.preparing.binaries import binarise_pair
from isomt.corpus.preparing.vocabulary import train_vocabulary
from isomt.errors import IsomtError, exit_on_error
from isomt.geometry.scores import isoscore
from isomt.quality.metrics.bleu import bleu
from isomt.storage import bitext
from isomt.storage.features import SIDES, Features
from isomt.storage.files import copy, read_tsv
from isomt.translation.model_files import ModelCard, ModelFiles
from isomt.translation.training.job import model_folder, train_model
from isomt.translation.training.selection import ranked_updates
from trial.corpus import SPLITS, read_split
from trial.layout import Layout
from trial.recipe import BEAM, MODELS, PAIRS, SELECT_BY, Model

_REHEARSED_ROWS = {"train": 1000, "dev": 60, "test": 60}


@dataclass(frozen=True)
class Group:
    layout: Layout
    rehearse: bool

    @property
    def device(self) -> str:
        return "cpu" if self.rehearse else "cuda"

    def prepare(self, multi30k: Path) -> None:
        for pair in PAIRS:
            for split in SPLITS:
                rows = read_split(multi30k, split, pair)
                kept = rows[: _REHEARSED_ROWS[split]] if self.rehearse else rows
                count = bitext.write_pairs(self.layout.text(split, pair), kept)
                if split == "train":
                    print(f"{pair}: {count:,} training pairs")
        for model in MODELS:
            self._binarise(model)

    def _binarise(self, model: Model) -> None:
        layout, spec = self.layout, model.vocabulary(self.rehearse)
        _, sentencepiece, dictionary = layout.files(model)
        texts = [layout.text("train", pair) for pair in model.pairs]
        train_vocabulary(texts, spec, "the vocabulary", layout.store, sentencepiece, dictionary)
        for pair, text, output in zip(model.pairs, texts, layout.binaries(model), strict=True):
            tags = [tag] if (tag := model.direction(pair).source_tag) else []
            binarise_pair(pair, text, layout.text("dev", pair), [], sentencepiece, tags, output)

    def train(self, model: Model) -> None:
        train_model(
            model.name,
            self.layout.binaries(model),
            self.layout.files(model)[1],
            model.training(self.rehearse),
            lineage={},
            store=self.layout.store,
            output=self.layout.of(model) / "model.json",
            device=self.device,
            precision="fp32" if self.rehearse else "mixed",
        )

    def _select_checkpoint(self, model: Model) -> str:
        """Says which. The workflow's job for this takes only a finished training."""
        training = model.training(self.rehearse)
        folder = model_folder(self.layout.store, self.layout.binaries(model), training)
        path = folder.path / "history.tsv"
        history = [
            row | {"updates": int(row["updates"]), "value": float(row["value"])}
            for row in (read_tsv(path) if path.exists() else [])
        ]
        if not (ranked := ranked_updates(history, SELECT_BY)):
            raise IsomtError(f"{model.name} ran out of time before its first validation.")
        chosen = ranked[0]
        copy(folder.weights(chosen), self.layout.files(model)[0])
        epochs = {row["updates"]: row["epoch"] for row in history if row["metric"] == SELECT_BY}
        best = f"epoch {epochs[chosen]}, update {chosen:,}"
        if folder.is_finished:
            return f"checkpoint: {best}, the best of all {training.max_epochs} epochs"
        reached = f"{epochs[max(epochs)]} of {training.max_epochs} epochs"
        return f"checkpoint: {best}, the best SO FAR: time ran out after {reached}"

    def score(self, model: Model) -> None:
        """BLEU on the test set, and the last layers' plain IsoScore on the dev set."""
        print(self._select_checkpoint(model))
        card = ModelCard(model.name, "fairseq", ["checkpoint", "sentencepiece", "dictionary"])
        for pair, tokenizer in model.training(self.rehearse).tokenizers.items():
            subject = ModelFiles(self.layout.files(model), card), model.direction(pair)
            dev, test = (self.layout.text(split, pair) for split in ("dev", "test"))
            output, features = (self.layout.of(model) / f"{pair}.{end}" for end in ("txt", "npz"))
            translate(*subject, test, BEAM, output, self.device)
            dump_features(*subject, dev, features, self.device)
            references = [target for _, target in bitext.read_pairs(test)]
            quality = bleu.scorer(tokenizer).score(read_lines(output), references)
            file = Features(features)
            isoscores = ", ".join(f"{side} {isoscore(file[side][:, -1]):.3f}" for side in SIDES)
            print(f"{pair}: test BLEU {quality:.1f}\tIsoScore: {isoscores}")


def main(folder: Path, step: str, subject: str, rehearse: bool) -> None:
    group, models = Group(Layout(folder), rehearse), {model.name: model for model in MODELS}
    if step == "prepare":
        group.prepare(Path(subject))
    else:
        {"train": group.train, "score": group.score}[step](models[subject])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("step", choices=["prepare", "train", "score"])
    parser.add_argument("subject", help="a model's name; to prepare, Multi30k's folder")
    parser.add_argument("--rehearse", action="store_true")
    with exit_on_error():
        main(**vars(parser.parse_args()))
