"""Target tokens a second and the loss curve, ours beside stock `fairseq-train`.

    .venv/bin/python benchmarks/training.py config/demo.yaml ted/ru-zh/main/multi/seed1

With the paper's config, on a GPU node, it compares the paper's recipes in fp16.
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

from isomt.installation import WORKFLOW_ROOT
from isomt.specs import Json, Training, Validation, canonical
from isomt.storage.files import read_json, write_json
from isomt.study.config.loading import load_study
from isomt.study.plan.plan import Plan
from isomt.study.plan.trained import TrainedModel
from processes import run

_LOG_INTERVAL = 50  # our trainer's own
_ONE_THREAD = os.environ | {"OMP_NUM_THREADS": "1"}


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


def train_stock(
    python: str, flags: list[str], training: Training, data: Path, on_gpu: bool
) -> list[Json]:
    """Its log, a row for every 50 updates."""
    settings = {
        "seed": training.seed,
        "max-update": training.max_updates,
        "update-freq": training.batches_an_update,
        "save-dir": data.parent,
        "upsample-primary": 1,  # its default of -1 fails on a second dataset
        "distributed-world-size": 1,
        "log-format": "json",
        "log-interval": _LOG_INTERVAL,
    }
    words = [*flags, *(f"--{key}={value}" for key, value in settings.items())]
    words += ["--disable-validation", "--ignore-unused-valid-subsets", "--no-save"]
    words += ["--fp16"] if on_gpu else ["--cpu", "--num-workers=0"]
    output = run(python, "-m", "fairseq_cli.train", data, *words, env=_ONE_THREAD).output
    return [json.loads(row) for row in re.findall(r"train_inner \| (\{.*\})", output)]


def train_ours(python: str, model: TrainedModel, training: Training, folder: Path) -> Json:
    arguments = {
        "model": model.id,
        "binaries": model.binaries,
        "sentencepiece": model.vocabulary.sentencepiece,
        "training": canonical(training),
        "lineage": {},
        "store": str(folder),
        "output": str(folder / "model.json"),
        "device": model.study.device,
        "precision": "fp16" if model.study.device == "cuda" else "fp32",
    }
    write_json(folder / "arguments.json", arguments)
    job = WORKFLOW_ROOT / "workflow/scripts/run_job.py", "translation.training.job:train_model"
    with (folder / "arguments.json").open() as given:
        run(python, *job, stdin=given, env=_ONE_THREAD)
    return read_json(next(folder.glob("models/*/finished.json")))


def show(name: str, logs: list[Json], ours: Json) -> None:
    tokens = [float(log["wpb"]) * _LOG_INTERVAL for log in logs]
    seconds = sum(count / float(log["wps"]) for count, log in zip(tokens, logs, strict=True))
    theirs, own = sum(tokens) / seconds, sum(tokens) / ours["training_seconds"]
    print(f"{name}\tfairseq-train {theirs:,.0f}\tisomt {own:,.0f}\t{own / theirs:.2f} times")
    print("update\tfairseq-train\tisomt\t(nats a token)")
    curve = [row for row in ours["history"] if row["metric"] == "train_loss"]
    for log, row in zip(logs, curve, strict=True):
        print(f"{row['updates']}\t{float(log['nll_loss']) * math.log(2):.3f}\t{row['value']:.3f}")


def main(config: Path, name: str, updates: int) -> None:
    plan = Plan(load_study([config]))
    model, on_gpu = plan.models[name], plan.study.device == "cuda"
    binaries, checked = model.binaries, model.recipe_check
    snakemake = Path(sys.executable).with_name("snakemake")
    env = "cache/envs/by-name/fairseq" + "-cuda" * on_gpu
    run(snakemake, *binaries, checked, "--cores", "all", "--configfile", config)
    run(snakemake, f"{env}.linked", "--cores", 1, "--snakefile", "tools/envs.smk")
    limits = {"max_updates": updates, "max_epochs": None, "snapshots": []}
    only_at_the_end = Validation(None, updates, 1)
    training = replace(model.training, validation=only_at_the_end, **limits)
    python, flags = f"{env}/bin/python", read_json(Path(checked))["flags"]
    with tempfile.TemporaryDirectory() as folder:
        data = stock_data(list(map(Path, binaries)), Path(folder, "data"))
        logs = train_stock(python, flags, training, data, on_gpu)
        show(name, logs, train_ours(python, model, training, Path(folder)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config", type=Path)
    parser.add_argument("name", help="a model's folder under results/NAME/models/")
    parser.add_argument("--updates", type=int, default=500, help="a multiple of 50")
    main(**vars(parser.parse_args()))
