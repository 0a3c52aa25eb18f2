"""Three pairs, and ways to write them into a file."""

import io
import json

from pyarrow import Table, parquet

from support.text import INPUTS, as_tsv

PAIRS = [tuple(line.split("\t")) for line in (INPUTS / "expected.tsv").read_text().splitlines()]
ENGLISH, RUSSIAN = ("".join(f"{pair[side]}\n" for pair in PAIRS) for side in (0, 1))
EXPECTED = as_tsv(PAIRS)


def table(header, row):
    rows = (row.format(n=n, en=en, ru=ru) for n, (en, ru) in enumerate(PAIRS, 1))
    return "".join(f"{line}\n" for line in [header, *rows] if line).replace("|", "\t")


def memory(units, opening=""):
    variants = (
        "".join(f'<tuv xml:lang="{tag}"><seg>{text}</seg></tuv>' for tag, text in unit)
        for unit in units
    )
    body = "".join(f"<tu>{unit}</tu>\n" for unit in variants)
    return f'<?xml version="1.0"?>\n{opening}<tmx version="1.4"><body>\n{body}</body></tmx>'


def json_lines(rows):
    return "".join(f"{json.dumps(row)}\n" for row in rows)


def parquet_of(rows):
    parquet.write_table(Table.from_pylist(rows), file := io.BytesIO())
    return file.getvalue()
