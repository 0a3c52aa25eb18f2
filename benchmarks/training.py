"""Target tokens a second and the loss curve, ours beside stock `fairseq-train`.

    PYTHONPATH=workflow/scripts cache/envs/by-name/fairseq/bin/python benchmarks/training.py demo

It needs fairseq's env alone, and trains on a GPU, in fp16, where PyTorch sees one.
"""

import argparse
import json
import math
import os
import re
import sys
import tempfile
from dataclasses import replace
from itertools import product
from pathlib import Path

import torch

from isomt.specs import Json, Training, canonical
from isomt.storage.files import read_json, write_json
from isomt.translation.fairseq_models.arguments import training_flags
from processes import run
from synthetic_text import ROOT
from training_setups import SETUPS, prepare

_LOG_INTERVAL = 50  # our trainer's own. The first interval warms up, and is not timed.
_ONE_THREAD = os.environ | {"OMP_NUM_THREADS": "1"}
_ON_GPU = torch.cuda.is_available()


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


def train_stock(training: Training, data: Path) -> list[Json]:
    """Its log, a row for every 50 updates."""
    settings = {
        "update-freq": training.batches_an_update,
        "save-dir": data.parent,
        "upsample-primary": 1,  # its default of -1 fails on a second dataset
        "distributed-world-size": 1,
        "log-format": "json",
        "log-interval": _LOG_INTERVAL,
    }
    words = [*training_flags(training), *(f"--{key}={value}" for key, value in settings.items())]
    words += ["--disable-validation", "--ignore-unused-valid-subsets", "--no-save"]
    words += ["--fp16"] if _ON_GPU else ["--cpu", "--num-workers=0"]
    output = run(sys.executable, "-m", "fairseq_cli.train", data, *words, env=_ONE_THREAD).output
    return [json.loads(row) for row in re.findall(r"train_inner \| (\{.*\})", output)]


def train_ours(training: Training, binaries: list[Path], sentencepiece: Path, store: Path) -> Json:
    arguments = {
        "model": "benchmark",
        "binaries": list(map(str, binaries)),
        "sentencepiece": str(sentencepiece),
        "training": canonical(training),
        "lineage": {},
        "store": str(store),
        "output": str(store / "model.json"),
        "device": "cuda" if _ON_GPU else "cpu",
        "precision": "fp16" if _ON_GPU else "fp32",
    }
    write_json(store / "arguments.json", arguments)
    job = ROOT / "workflow/scripts/run_job.py", "translation.training.job:train_model"
    with (store / "arguments.json").open() as given:
        run(sys.executable, *job, stdin=given, env=_ONE_THREAD)
    return read_json(next(store.glob("models/*/finished.json")))


def show(name: str, logs: list[Json], ours: Json, warm_up: Json) -> None:
    timed = logs[1:]
    tokens = [float(log["wpb"]) * _LOG_INTERVAL for log in timed]
    seconds = sum(count / float(log["wps"]) for count, log in zip(tokens, timed, strict=True))
    theirs = sum(tokens) / seconds
    own = sum(tokens) / (ours["training_seconds"] - warm_up["training_seconds"])
    rates = f"fairseq-train {theirs:,.0f}\tisomt {own:,.0f}\t{own / theirs:.2f} times"
    print(f"{name} on {ours['finished_on']}\t{rates}")
    print("update\tfairseq-train\tisomt\t(nats a token)")
    curve = [row for row in ours["history"] if row["metric"] == "train_loss"]
    for log, row in zip(logs, curve, strict=True):
        print(f"{row['updates']}\t{float(log['nll_loss']) * math.log(2):.3f}\t{row['value']:.3f}")


def compare(name: str, updates: int, folder: Path) -> None:
    binaries, sentencepiece = prepare(SETUPS[name], folder)
    training = replace(SETUPS[name].training, max_updates=updates)
    logs = train_stock(training, stock_data(binaries, folder / "stock"))
    ours = train_ours(training, binaries, sentencepiece, folder / "ours")
    warm_up = replace(training, max_updates=_LOG_INTERVAL)
    show(name, logs, ours, train_ours(warm_up, binaries, sentencepiece, folder / "warm-up"))


def main(setups: list[str], updates: int) -> None:
    for name in setups:
        with tempfile.TemporaryDirectory() as folder:
            compare(name, updates, Path(folder))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("setups", nargs="+", choices=SETUPS)
    parser.add_argument("--updates", type=int, default=300, help="a multiple of 50, from 100")
    main(**vars(parser.parse_args()))
