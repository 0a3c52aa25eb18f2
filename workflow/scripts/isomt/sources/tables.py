"""Tables with a column for each language."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from isomt.sources import Format
from isomt.specs import Reading
from isomt.text.cells import csv_records, tsv_records
from isomt.text.disguises import plain_lines
from isomt.text.headers import Header
from isomt.text.lines import TextFile
from isomt.text.rows import Row
from isomt.text.tables import table_rows


class Tsv(Format):
    name = "tsv"
    description = (
        "A table whose columns are separated by tabs. Quotation marks in it are read as part of "
        "the text."
    )
    options = ("archive", "encoding", "columns")

    @staticmethod
    def rows(texts: list[TextFile], reading: Reading) -> Iterator[Row]:
        (text,) = texts
        lines = plain_lines(text)
        start = list(islice(lines, 1))
        first = "".join(start).split("\t")
        # Quotes are text, unless the file's writer quoted even the header.
        is_quoted = all(re.fullmatch('"[^"]*"', cell) for cell in first)
        has_quoted_header = is_quoted and Header(first, [], reading.languages).is_one
        records = csv_records if has_quoted_header else tsv_records
        return table_rows(records(chain(start, lines), text.name), reading, text.name)


class Csv(Format):
    name = "csv"
    description = (
        "A table whose columns are separated by commas or semicolons. Quotation marks may enclose "
        "a cell."
    )
    options = Tsv.options

    @staticmethod
    def rows(texts: list[TextFile], reading: Reading) -> Iterator[Row]:
        (text,) = texts
        return table_rows(csv_records(plain_lines(text), text.name), reading, text.name)
