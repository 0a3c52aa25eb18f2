"""A copy of the checkout with a tiny study in it, run as a user would through the real envs."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml

from isomt.storage.digests import file_digest
from isomt.storage.files import read_json, read_tsv
from support.text import ROOT, as_tsv, noisy_pairs, short

BIN = Path(sys.executable).parent
SIZES = {"layers": 2, "attention_heads": 2, "embed_dim": 16, "ffn_embed_dim": 32}
RECIPE = {
    "options": {
        f"{side}_{key}": size for side in ("encoder", "decoder") for key, size in SIZES.items()
    },
    **{"batch_tokens": 600, "lr": 0.01, "warmup_updates": 10, "max_epochs": 2, "snapshots": [5]},
    "validation": {"max_sentences": 8, "beam": 1},
    "vocabulary": {"bi": 700, "multi": 900, "character_coverage": 0.98},
}
_FIT = {"languages": ["en", "ru", "de", "zh"], "max_sentences": 300, "dimension": 8}
_FIT["text"] = "resources/corpora/multiparallel/train.{language}.xz"
TINY = {
    "name": "tiny",
    "device": "cpu",
    "groups": {"ru-zh": ["en-ru", "en-zh"]},
    "filters": {
        "fitted": {
            "length_vocabulary": 2000,
            "language_id": {"fit": _FIT},
            "encoder": {"fit": _FIT | {"epochs": 1, "vocabulary": 200}},
            "min_similarity": 0.1,
        }
    },
    "corpora": {
        "text": {
            "filter": "fitted",
            "pairs": {
                f"en-{target}": {
                    split: [{"tsv": f"my text/{split} {target}.tsv"}] for split in ("train", "dev")
                }
                for target in ("ru", "zh", "de")
            },
        }
    },
    "recipes": {"small": RECIPE},
    "experiments": {"one": {"corpus": "text", "recipe": "small", "balance": False, "beam": 2}},
}


_ON_THE_CPU = """import sys
instead = {"device": "device=cpu", "precision": "precision=fp32", "processes": "processes=1"}
sys.argv = [instead.get(word.split("=")[0], word) for word in sys.argv]
"""


def job_counts(output):
    """From Snakemake's table of planned jobs."""
    counts = {rule: int(count) for rule, count in re.findall(r"^(\S+) +(\d+)$", output, re.M)}
    return {rule: count for rule, count in counts.items() if rule not in ("all", "total")}


def keep_hub_models(folder, owner):
    """Between test runs. Each owner has its own, since Snakemake first deletes what it fetches."""
    kept = ROOT / "cache/huggingface-for-tests" / owner
    kept.mkdir(parents=True, exist_ok=True)
    (folder / "cache/huggingface").symlink_to(kept)


@dataclass
class Project:
    folder: Path
    environment: dict | None = None
    launcher: Sequence[str] = ()  # the words before each command

    @classmethod
    def create(cls, folder, study=TINY):
        for name in ("workflow", "envs", "config", "profiles", "resources"):
            shutil.copytree(
                ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__")
            )
        shutil.copy(ROOT / "Snakefile", folder)
        (folder / "profiles/site.yaml").write_text("")
        (folder / "cache").mkdir()
        (folder / "cache/envs").symlink_to(ROOT / "cache/envs")
        (folder / "my text").mkdir()
        for target in ("ru", "zh", "de"):
            dev = short(noisy_pairs("dev", target), 48)
            texts = {"train": noisy_pairs("train", target, 500), "dev": dev[:24], "test": dev[24:]}
            for split, pairs in texts.items():
                (folder / f"my text/{split} {target}.tsv").write_text(as_tsv(pairs))
        (folder / "study.yaml").write_text(yaml.safe_dump(study, sort_keys=False))
        return cls(folder)

    def copy_to(self, folder):
        subprocess.run(["cp", "-a", self.folder, folder], check=True)
        return Project(folder)

    @property
    def results(self):
        return self.folder / "results" / "tiny"

    def configure(self, **changes):
        """`experiments__one__beam=1` sets experiments.one.beam."""
        path = self.folder / "study.yaml"
        study = yaml.safe_load(path.read_text())
        for keys, value in changes.items():
            *parents, last = keys.split("__")
            section = study
            for key in parents:
                section[key] = dict(section[key])  # a copy, where YAML shared it
                section = section[key]
            section[last] = value
        path.write_text(yaml.safe_dump(study, sort_keys=False))

    def edit(self, name, old, new, count=-1):
        text = (self.folder / name).read_text()
        assert old in text
        (self.folder / name).write_text(text.replace(old, new, count))

    def use_mock_gpus(self, site):
        """Its jobs ask SLURM for GPUs as under `device: cuda`, and then compute on the CPU."""
        self.configure(device="cuda")
        self.edit(
            "workflow/scripts/run_job.py",
            "from isomt.jobs.running",
            f"{_ON_THE_CPU}from isomt.jobs.running",
        )
        (self.folder / "profiles/site.yaml").write_text(f"cuda_envs: false\nmax_cpus: 1\n{site}")

    def start(self, *command, **options):
        environment = os.environ | (self.environment or {})
        environment["PATH"] = f"{BIN}:{environment['PATH']}"
        environment.pop("PYTHONDONTWRITEBYTECODE", None)  # or each job compiles the package anew
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, **options}
        command = [*self.launcher, *command]
        return subprocess.Popen(command, cwd=self.folder, env=environment, text=True, **options)

    def call(self, *command, status=0):
        process = self.start(*command)
        output = process.communicate()[0]
        assert process.returncode == status, "\n".join(
            line[:300] for line in output.splitlines()[-70:]
        )
        return output

    def command(self, *arguments):
        # Small files are otherwise compared by checksum, which would hide the effect of a touch.
        options = ["--cores", "2", "--max-checksum-file-size", "0", "--quiet", "rules"]
        return ["snakemake", *arguments, *options, "--configfile", "study.yaml"]

    def run(self, *arguments, status=0):
        return self.call(*self.command(*arguments), status=status)

    def records(self, *models):
        return [f"results/tiny/models/{model}/model.json" for model in models]

    def stored_models(self):
        """Each finished folder of the store, with the dates of its files."""
        return {
            done.parent.name: {
                file.name: file.stat().st_mtime_ns for file in done.parent.glob("*.*")
            }
            for done in self.results.glob("store/models/*/finished.json")
        }

    def folder_of(self, model):
        record = self.results / "models" / model / "model.json"
        return (record.parent / read_json(record)["folder"]).resolve()

    def outcome(self, model):
        """The history, which decides the selection, and the digest of each kept checkpoint."""
        folder = self.folder_of(model)
        weights = {path.name: file_digest(path) for path in folder.glob("weights-*.pt")}
        return folder.name, read_json(folder / "finished.json")["history"], weights

    def saved_update(self):
        """Of a training that has not finished."""
        saves = self.results.glob("store/models/*/resume-*.pt")
        running = (save for save in saves if not save.with_name("finished.json").exists())
        return max((int(save.stem[7:]) for save in running), default=0)

    def table(self, name):
        return read_tsv(self.results / name)
