"""Target tokens a second and the loss curve, ours beside stock `fairseq-train`.

    PYTHONPATH=workflow/scripts cache/envs/by-name/fairseq/bin/python benchmarks/training.py iwslt

It needs fairseq's env alone, and trains on a GPU where PyTorch sees one. Ours is in mixed
precision, and so is `fairseq-train` on a GPU; on a CPU it has none.
"""

import argparse
import json
import math
import os
import re
import sys
import tempfile
import time
from dataclasses import replace
from itertools import product
from pathlib import Path

import torch

from isomt.specs import Json
from isomt.translation.fairseq_models.arguments import training_flags
from isomt.translation.fairseq_models.training.trainable import FairseqTrainable
from isomt.translation.fast_cpu import tuned_for_training
from isomt.translation.model_folder import ModelFolder
from isomt.translation.training import loop
from isomt.translation.training.attempt import Attempt, Machine
from isomt.translation.training.settings import Training
from isomt.translation.training.team import Team
from processes import run
from training_setups import SETUPS, prepare

_INTERVALS = 6  # the first warms up, and is not timed
_ONE_THREAD = os.environ | {"OMP_NUM_THREADS": "1"}
_ON_GPU = torch.cuda.is_available()
# As for ours: cuDNN's attention, which plans anew for each shape, would only flatter the ratio.
_FAIRSEQ_TRAIN = (
    "import torch; torch.backends.cuda.enable_cudnn_sdp(False); "
    "from fairseq_cli.train import cli_main; cli_main()"
)


def stock_data(binaries: list[Path], folder: Path) -> Path:
    """The pairs as `train`, `train1` and so on of one pair, which stock fairseq concatenates."""
    folder.mkdir()
    for index, source in enumerate(binaries):
        for language, alias in zip(source.name.split("-"), "ab", strict=True):
            (folder / f"dict.{alias}.txt").write_bytes(
                (source / f"dict.{language}.txt").read_bytes()
            )
            for split, end in product(("train", "valid"), ("bin", "idx")):
                link = folder / f"{split}{index or ''}.a-b.{alias}.{end}"
                link.symlink_to((source / f"{split}.{source.name}.{language}.{end}").resolve())
    return folder


def train_stock(training: Training, data: Path, interval: int) -> list[Json]:
    """Its log, a row for each interval."""
    settings = {
        "update-freq": training.batches_an_update,
        "save-dir": data.parent,
        "upsample-primary": 1,  # its default of -1 fails on a second dataset
        "distributed-world-size": 1,
        "log-format": "json",
        "log-interval": interval,
    }
    words = [*training_flags(training), *(f"--{key}={value}" for key, value in settings.items())]
    words += ["--disable-validation", "--ignore-unused-valid-subsets", "--no-save"]
    words += ["--fp16"] if _ON_GPU else ["--cpu", "--num-workers=0"]
    output = run(sys.executable, "-c", _FAIRSEQ_TRAIN, data, *words, env=_ONE_THREAD).output
    return [json.loads(row) for row in re.findall(r"train_inner \| (\{.*\})", output)]


def train_ours(
    training: Training, binaries: list[Path], sentencepiece: Path, interval: int
) -> list[tuple[float, float]]:
    """The seconds so far and the loss, after each interval. Nothing is validated or saved."""
    torch.set_num_threads(1)
    loop._LOG_EVERY_UPDATES = interval
    machine = Machine("cuda" if _ON_GPU else "cpu", 1, "mixed", math.inf)
    folder = ModelFolder(sentencepiece.parent)
    attempt = Attempt("", folder, binaries, sentencepiece, training, machine)
    ours = loop.TrainingLoop(attempt, Team(), FairseqTrainable)
    marks = []
    with tuned_for_training():
        while ours.progress.updates < training.max_updates:
            ours._step()
            if len(ours.progress.history) > len(marks):
                marks.append((time.monotonic(), ours.progress.history[-1]["value"]))
    return marks


def show(name: str, logs: list[Json], marks: list[tuple[float, float]], interval: int) -> None:
    timed = logs[1:]
    tokens = [float(log["wpb"]) * interval for log in timed]
    seconds = sum(count / float(log["wps"]) for count, log in zip(tokens, timed, strict=True))
    theirs, our_rate = sum(tokens) / seconds, sum(tokens) / (marks[-1][0] - marks[0][0])
    rates = f"fairseq-train {theirs:,.0f}\tisomt {our_rate:,.0f}\t{our_rate / theirs:.2f} times"
    print(f"training {name} on {torch.cuda.get_device_name() if _ON_GPU else 'a CPU'}\t{rates}")
    print("  update\tfairseq-train\tisomt\t(nats a token)")
    for log, (_, loss) in zip(logs, marks, strict=True):
        nll = float(log["nll_loss"]) * math.log(2)
        print(f"  {log['num_updates']}\t{nll:.3f}\t{loss:.3f}", flush=True)


def compare(name: str, updates: int | None, folder: Path) -> None:
    setup = SETUPS[name]
    interval = (updates or (300 if _ON_GPU else setup.updates_on_a_cpu)) // _INTERVALS
    binaries, sentencepiece = prepare(setup, folder)
    training = replace(setup.training, max_updates=interval * _INTERVALS)
    logs = train_stock(training, stock_data(binaries, folder / "stock"), interval)
    show(name, logs, train_ours(training, binaries, sentencepiece, interval), interval)


def main(setups: list[str], updates: int | None) -> None:
    for name in setups:
        with tempfile.TemporaryDirectory() as folder:
            compare(name, updates, Path(folder))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("setups", nargs="+", choices=SETUPS)
    parser.add_argument("--updates", type=int)
    main(**vars(parser.parse_args()))
