"""Time and memory of reading each format at two sizes.

PYTHONPATH=tests .venv/bin/python benchmarks/reading.py
"""

import json
import os
import sys
import tempfile
from collections.abc import Iterable
from multiprocessing import Process
from pathlib import Path
from xml.sax.saxutils import escape

from isomt.storage.bitext import Pair, batched
from processes import Cost, run
from support.wmt_archives import wmt21_archive, wmt_documents
from synthetic_text import ROOT, synthetic_pairs

USUAL_PAIRS, USUAL_TEST_SET = 100_000, 2000
_READ = """
import sys
from pathlib import Path
from isomt.corpus.reading.parts import read_part
from isomt.specs import Language, Reading
layout, output, *files = sys.argv[1:]
languages = [Language(code, code, []) for code in ("en", "ru")]
further = {"members": ["test/newstest2021.en-ru.xml"], "test_set": "wmt21"}
reading = Reading(layout, languages, **further if layout == "sacrebleu" else {})
read_part(list(map(Path, files)), reading, "part", Path(output), Path(output + ".json"))
"""


def _unit(pair: Pair) -> str:
    sides = zip(("en", "ru"), map(escape, pair), strict=True)
    variants = (f'<tuv xml:lang="{code}"><seg>{text}</seg></tuv>' for code, text in sides)
    return f"<tu>{''.join(variants)}</tu>"


def _nested(pair: Pair) -> dict[str, dict[str, str]]:
    return {"translation": {"en": pair[0], "ru": pair[1]}}


def _write_lines(path: Path, lines: Iterable[str]) -> None:
    with path.open("w") as file:
        file.writelines(f"{line}\n" for line in lines)


def write_all(folder: Path, factor: int) -> None:
    from pyarrow import Table, parquet

    pairs = list(synthetic_pairs("ru", factor * USUAL_PAIRS))
    for side in (0, 1):
        _write_lines(folder / f"files.{side}", (pair[side] for pair in pairs))
    _write_lines(folder / "tsv.0", map("\t".join, pairs))
    _write_lines(folder / "jsonl.0", (json.dumps(_nested(pair)) for pair in pairs))
    (folder / "json.0").write_text(json.dumps(list(map(_nested, pairs))))
    documents = wmt_documents("en-ru", pairs)
    _write_lines(folder / "wmt_xml.0", ["<dataset>", documents, "</dataset>"])
    _write_lines(folder / "tmx.0", ["<tmx><body>", *map(_unit, pairs), "</body></tmx>"])
    table = Table.from_pylist(list(map(_nested, pairs)))
    parquet.write_table(table, folder / "parquet.0", row_group_size=len(pairs))
    test_set = next(batched(pairs, factor * USUAL_TEST_SET))
    (folder / "sacrebleu.0").write_bytes(wmt21_archive("en-ru", test_set))


def read(folder: Path, layout: str) -> Cost:
    environment = os.environ | {"PYTHONPATH": str(ROOT / "workflow/scripts")}
    files = sorted(folder.glob(f"{layout}.?"))
    kind = "jsonl" if layout == "json" else layout
    return run(sys.executable, "-c", _READ, kind, folder / "part", *files, env=environment)


def main(scratch: Path) -> None:
    small, large = folders = [scratch / name for name in ("small", "large")]
    for folder, factor in zip(folders, (1, 10), strict=True):
        folder.mkdir()
        # In a process of its own, since a child's peak memory starts from its parent's.
        (writer := Process(target=write_all, args=(folder, factor))).start()
        writer.join()
    for layout in ("files", "tsv", "jsonl", "json", "parquet", "tmx", "wmt_xml", "sacrebleu"):
        one, ten = read(small, layout), read(large, layout)
        print(
            f"reading {layout}\t{one.cpu_seconds:.1f} s, {one.peak_gigabytes:.2f} GB\tten times: "
            f"{ten.cpu_seconds:.1f} s, {ten.peak_gigabytes:.2f} GB\t"
            f"{ten.cpu_seconds / one.cpu_seconds:.1f} times as long",
            flush=True,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
