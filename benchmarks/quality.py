"""Time and memory of the lookup baseline up to 10M pairs, and of the job that scores BLEU.

PYTHONPATH=workflow/scripts:tests cache/envs/by-name/report/bin/python benchmarks/quality.py
"""

import sys
import tempfile
from pathlib import Path

from isomt.storage.bitext import read_pairs, write_pairs
from isomt.storage.files import write_text
from processes import run
from synthetic_text import synthetic_pairs

DISTINCT_PAIRS, LOOKED_UP, SCORED = 500_000, 3000, 20_000


def look_up(folder: Path, size: str) -> None:
    from isomt.corpus.preparing import lookup

    sources = [source for source, _ in read_pairs(folder / "dev")][:LOOKED_UP]
    lookup.look_up(folder / "train", int(size), sources)


def score(folder: Path) -> None:
    """As for a bilingual model, whose BLEU is also tested against another's."""
    from isomt.analyses.quality import score_translations
    from isomt.analyses.score_tables import Identity
    from isomt.geometry.documents import UnitFiles

    labels = {"experiment": "e", "variant": "main", "group": "g", "system": "bi", "seed": 1}
    bi, multi, dev = (folder / name for name in ("bi", "multi", "dev"))
    outputs = [folder / name for name in ("scores", "signatures", "samples")]
    texts = [bi], [multi], [], {"en-ru": dev}, UnitFiles([], [dev])
    score_translations(Identity(labels), {"en-ru": "13a"}, [], *texts, *outputs)


def measure(label: str, *arguments: object) -> None:
    cost = run(sys.executable, __file__, *arguments)
    print(f"{label}\t{cost.cpu_seconds:.0f} CPU seconds\t{cost.peak_gigabytes:.2f} GB", flush=True)


def write_text_files(folder: Path) -> None:
    pairs = list(synthetic_pairs("ru", DISTINCT_PAIRS + SCORED))
    write_pairs(folder / "distinct", pairs[SCORED:])
    write_pairs(folder / "dev", pairs[:SCORED])
    for name, kept in {"bi": slice(1, None), "multi": slice(-1)}.items():
        lines = (" ".join(target.split()[kept]) + "\n" for _, target in pairs[:SCORED])
        write_text(folder / name, "".join(lines))


def main(folder: Path) -> None:
    run(
        sys.executable, __file__, "write_text_files", folder
    )  # a child's peak includes its parent's
    measure(f"scoring {SCORED:,} rows", "score", folder)
    for copies in (2, 20):  # zstd reads joined files as one
        with (folder / "train").open("wb") as file:
            file.writelines((folder / "distinct").read_bytes() for _ in range(copies))
        size = copies * DISTINCT_PAIRS
        measure(f"lookup in {size:,} pairs", "look_up", folder, size)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        job, folder, *further = sys.argv[1:]
        globals()[job](Path(folder), *further)
    else:
        with tempfile.TemporaryDirectory() as folder:
            main(Path(folder))
