"""From raw files to fairseq's binaries through the workflow, at two sizes. Step 6 is off.

make test-envs
PYTHONPATH=tests .venv/bin/python benchmarks/scale.py [PAIRS ...]
"""

import sys
import tempfile
from pathlib import Path

from processes import run
from support.project import BIN, Project
from support.text import lid_176
from synthetic_text import synthetic_pairs

DATA = "results/scale/data/one/both"
STAGES = {
    "read and filter": "results/scale/corpora/text/en-ru/filtered.json",
    "sample": f"{DATA}/en-ru/train.json",
    "vocabulary": f"{DATA}/vocabularies/bi.en-ru/dict.txt",
    "binarise": f"{DATA}/binaries/bi.en-ru/untagged/en-ru",
}
SOURCES = {"train": [{"files": ["raw.en", "raw.ru"]}], "dev": [{"tsv": "my text/dev ru.tsv"}]}
STUDY = {
    "name": "scale",
    "device": "cpu",
    "groups": {"both": ["en-ru", "ru-en"]},
    "filters": {"five": {"language_id": {"model": str(lid_176())}, "encoder": None}},
    "corpora": {"text": {"filter": "five", "shards": 2, "pairs": {"en-ru": SOURCES}}},
    "recipes": {"paper": {"max_epochs": 1}},
    "experiments": {"one": {"corpus": "text", "recipe": "paper"}},
}


def gigabytes(folder: Path, pattern: str) -> float:
    return sum(file.stat().st_size for file in folder.glob(pattern) if file.is_file()) / 1e9


def measure(folder: Path, pairs: int) -> float:
    project = Project.create(folder, STUDY)
    with (folder / "raw.en").open("w") as english, (folder / "raw.ru").open("w") as russian:
        for source, target in synthetic_pairs("ru", pairs):
            print(source, file=english)
            print(target, file=russian)
    total = 0.0
    for stage, target in STAGES.items():
        cost = run(BIN / "snakemake", *project.command(target)[1:], cwd=folder)
        total += cost.cpu_seconds
        times = f"{cost.seconds:.0f} s\t{cost.cpu_seconds:.0f} CPU s"
        print(f"{pairs:,}\t{stage}\t{times}\t{cost.peak_gigabytes:.2f} GB", flush=True)
    kinds = {"raw": "raw.*", "parts": "results/**/parts/*", "filtered": "results/**/filtered.*"}
    sizes = [f"{name} {gigabytes(folder, pattern):.3f}" for name, pattern in kinds.items()]
    print(
        f"{pairs:,}\tGB on disk\t{', '.join(sizes)}, binaries {gigabytes(folder / target, '*'):.3f}"
    )
    print(f"{pairs:,}\tkept\t{' '.join((folder / STAGES['read and filter']).read_text().split())}")
    return total


if __name__ == "__main__":
    totals = []
    for size in map(int, sys.argv[1:] or ("200000", "2000000")):
        with tempfile.TemporaryDirectory() as name:
            totals.append(measure(Path(name), size))
    print(f"CPU time grew {totals[-1] / totals[0]:.1f} times")
