"""JSON lines and parquet, as Hugging Face's translation sets come."""

import json
from collections.abc import Iterator

from isomt.errors import IsomtError
from isomt.sources import Format
from isomt.specs import Reading
from isomt.text.compression import blaming_damage_on
from isomt.text.keyed import Entry, flattened, keyed_rows
from isomt.text.lines import TOO_LONG, TextFile
from isomt.text.rows import Row, Skipped


def _objects(text: TextFile) -> Iterator[Entry | Skipped]:
    # Numbers stay as typed, and NaN is how pandas writes a missing value.
    decoder = json.JSONDecoder(
        parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False
    )
    has_begun = False
    for number, line in enumerate(text.lines(), 1):
        try:
            fields = decoder.decode(line)
        except (ValueError, RecursionError):
            fields = None
        if isinstance(fields, dict):
            has_begun = True
            yield flattened(number, fields)
        elif not line.strip():
            yield Skipped(number, "empty_row")
        elif has_begun or (line == TOO_LONG and number > 1):
            yield Skipped(number, "too_long" if line == TOO_LONG else "invalid_json")
        else:
            raise IsomtError(
                f"{text.name}, line {number}: this is no JSON object of at most 1 MB. `jsonl` "
                "takes one object a line; `jq -c '.[]'` makes that of an array."
            )


class JsonLines(Format):
    name = "jsonl"
    description = "A JSON object a line, with a field for each language, perhaps in `translation`."
    options = ("archive", "encoding", "columns")
    suffixes = ("jsonl", "ndjson", "json")

    @staticmethod
    def rows(texts: list[TextFile], reading: Reading) -> Iterator[Row]:
        return keyed_rows(_objects(texts[0]), reading, texts[0].name)


def _records(text: TextFile) -> Iterator[Entry]:
    from pyarrow import parquet

    with text.open() as file, blaming_damage_on(f"{text.name}, as a parquet file,"):
        # With a buffer, not even one row group is held whole.
        table = parquet.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
        batches = table.iter_batches(1000, use_threads=False)
        rows = (row for batch in batches for row in batch.to_pylist(maps_as_pydicts="strict"))
        for number, row in enumerate(rows, 1):
            yield flattened(number, row)


class Parquet(Format):
    name = "parquet"
    description = "A parquet file, with fields as in `jsonl`."
    options = ("archive", "columns")

    @staticmethod
    def rows(texts: list[TextFile], reading: Reading) -> Iterator[Row]:
        return keyed_rows(_records(texts[0]), reading, texts[0].name)
