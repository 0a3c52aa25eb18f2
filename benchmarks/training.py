"""Target tokens a second and the loss curve, ours beside stock `fairseq-train`.

    .venv/bin/python benchmarks/training.py config/demo.yaml ted/ru-zh/main/multi/seed1

With the paper's config, on a GPU node, it compares the paper's recipes in fp16.
"""

import argparse
import json
import os
import re
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from isomt.files import WORKFLOW_ROOT, read_json
from isomt.specs import Validation
from isomt.study.layout import fill
from isomt.study.loading import load_study
from isomt.study.plan import Plan, as_json
from processes import run

_LOG_INTERVAL = 50  # our trainer's own
_NATS_A_BIT = 0.6931471805599453


def stock_data(binaries: list[Path], folder: Path) -> Path:
    """The pairs as `train`, `train1` and so on of one pair, which stock fairseq concatenates."""
    folder.mkdir()
    for index, source in enumerate(binaries):
        for language, alias in zip(source.name.split("-"), "ab", strict=True):
            (folder / f"dict.{alias}.txt").write_bytes(
                (source / f"dict.{language}.txt").read_bytes()
            )
            for end in ("bin", "idx"):
                link = folder / f"train{index or ''}.a-b.{alias}.{end}"
                link.symlink_to((source / f"train.{source.name}.{language}.{end}").resolve())
    return folder


def main(config: Path, name: str, updates: int) -> None:
    plan = Plan(load_study([config]))
    model, on_gpu = plan.models[name], plan.study.device == "cuda"
    binaries, recipe = plan.models.binaries(model), plan.study.experiments[model.experiment].recipe
    flags = fill(plan.layout.recipe_check, recipe=recipe)
    snakemake, env = Path(sys.executable).with_name("snakemake"), "fairseq" + "-cuda" * on_gpu
    run(snakemake, *binaries, flags, "--cores", "all", "--configfile", config)
    run(
        snakemake, f"cache/envs/by-name/{env}.linked", "--cores", 1, "--snakefile", "tools/envs.smk"
    )
    python, one_thread = (
        f"cache/envs/by-name/{env}/bin/python",
        os.environ | {"OMP_NUM_THREADS": "1"},
    )
    limits = {"max_updates": updates, "max_epochs": None, "snapshots": []}
    training = replace(
        plan.models.training(model), validation=Validation(None, updates, 1), **limits
    )
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        stock = run(
            *(
                python,
                "-m",
                "fairseq_cli.train",
                stock_data(list(map(Path, binaries)), folder / "data"),
            ),
            *(*read_json(Path(flags))["flags"], "--seed", training.seed, "--max-update", updates),
            *("--update-freq", training.update_tokens // training.batch_tokens),
            *(
                "--disable-validation",
                "--no-save",
                "--save-dir",
                folder,
                "--distributed-world-size",
                1,
            ),
            *("--log-format", "json", "--log-interval", _LOG_INTERVAL),
            *(["--fp16"] if on_gpu else ["--cpu", "--num-workers", 0]),
            env=one_thread,
        )
        run(
            *(python, WORKFLOW_ROOT / "workflow/scripts/train_model.py", "--name", name),
            *("--binaries", *binaries, "--sentencepiece", plan.models.sentencepiece(model)),
            *("--training", as_json(training), "--lineage", "{}", "--store", folder),
            *("--device", plan.study.device, "--precision", "fp16" if on_gpu else "fp32"),
            *("--output", folder / "model.json"),
            env=one_thread,
        )
        ours = read_json(next(folder.glob("models/*/finished.json")))
    logs = [json.loads(it) for it in re.findall(r"train_inner \| (\{.*\})", stock.output)]
    tokens = [float(log["wpb"]) * _LOG_INTERVAL for log in logs]
    their_rate = sum(tokens) / sum(
        count / float(log["wps"]) for count, log in zip(tokens, logs, strict=True)
    )
    our_rate = sum(tokens) / ours["training_seconds"]
    print(
        f"{name}\tfairseq-train {their_rate:,.0f}\tisomt {our_rate:,.0f}"
        f"\t{our_rate / their_rate:.2f} times"
    )
    print("update\tfairseq-train\tisomt\t(nats a token)")
    curve = [row for row in ours["history"] if row["metric"] == "train_loss"]
    for log, row in zip(logs, curve, strict=True):
        print(f"{row['updates']}\t{float(log['nll_loss']) * _NATS_A_BIT:.3f}\t{row['value']:.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config", type=Path)
    parser.add_argument("name", help="a model's folder under results/NAME/models/")
    parser.add_argument("--updates", type=int, default=500, help="a multiple of 50")
    main(**vars(parser.parse_args()))
