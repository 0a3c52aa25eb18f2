"""A dataset of mtdata's index. It has rules of its own, since only one env holds mtdata."""

import csv
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, permutations
from pathlib import Path
from typing import Annotated, Any
from xml.etree import ElementTree

from pydantic import AfterValidator

from isomt.downloads.mtdata_index import look_up, unpacked
from isomt.errors import IsomtError
from isomt.sources import SourceKind, other_variety
from isomt.sources.tmx import Tmx
from isomt.specs import Language, Reading
from isomt.text.alignment import aligned_rows
from isomt.text.limits import MAX_COLUMNS, too_wide
from isomt.text.lines import TextFile
from isomt.text.rows import Row, Sides, Skipped
from isomt.text.varieties import Variety


def _check_id(dataset: str) -> str:
    if not re.fullmatch(r"[\w.]+(-[\w.]+){4}", dataset, re.ASCII):
        raise IsomtError(
            f"'{dataset}' is not an mtdata id such as Statmt-news_commentary-16-eng-rus; "
            "`mtdata list -l eng-rus` shows them"
        )
    if "flores101" in dataset:
        raise IsomtError("mtdata's flores101 ids point at Zulu files; use flores200")
    return dataset


class Mtdata(SourceKind):
    name = "mtdata"
    description = (
        "The id of a dataset in the index of the library mtdata, such as "
        "`Statmt-news_commentary-16-eng-rus`. isomt downloads the dataset."
    )
    value_type = Annotated[str, AfterValidator(_check_id)]
    options = ()
    usual_pairs = 7_000_000

    @property
    def label(self) -> str:
        return str(self.value)

    @property
    def short_name(self) -> str:
        return str(self.value)

    def language_fault(self, languages: list[Language]) -> str | None:
        faults = []
        for tags in permutations(self.value.split("-")[3:]):
            stated = zip(map(Variety.stated_by, tags), languages, strict=True)
            if all(variety and variety.is_of(language) for variety, language in stated):
                faults.append(other_variety(self.value, list(tags), languages))
        if not faults:
            return f"{self.value} is not a dataset of this pair"
        return faults[0] if all(faults) else None


class _ZipMember(TextFile):
    """mtdata reads these in place, and does not unpack them."""

    @contextmanager
    def open(self) -> Iterator[Any]:
        with self.path.open("r") as text:
            yield text.buffer


def _text_file(path: Any) -> TextFile:
    if isinstance(path, Path):
        return TextFile(path, str(path))
    return _ZipMember(path, f"{path.name} in {path.root}")


def _lines(path: Any) -> Iterator[str]:
    return _text_file(path).lines()


def _csv_rows(path: Any, columns: tuple[int, int]) -> Iterator[Row]:
    from mtdata.utils import IO

    with IO.reader(path) as file:
        for number, cells in enumerate(csv.reader(file), 1):
            if len(cells) > MAX_COLUMNS:
                raise too_wide(f"{path}, row {number}")
            if number == 1:
                yield Skipped(number, "header")
            else:
                yield _sides(number, cells, columns)


def _sides(number: int, cells: list[str], columns: tuple[int, int]) -> Sides:
    first, second = columns
    cells += [""] * (1 + max(columns) - len(cells))
    return Sides(number, cells[first], cells[second])


def _rows_in_listed_order(entry: Any, located: Any, languages: list[Language]) -> Iterator[Row]:
    from mtdata.parser import Parser

    parser = Parser(located, ext=entry.in_ext or None, ent=entry)
    paths, columns = parser.paths, entry.cols or (0, 1)
    # mtdata ends lines at a lone CR, hides invalid bytes, drops one-sided rows uncounted, and cuts
    # a TMX segment off at its first inline tag.
    if "tsv" in parser.ext and len(columns) == 2:
        for number, line in enumerate(chain.from_iterable(map(_lines, paths)), 1):
            yield _sides(number, line.split("\t"), columns)
    elif "csvwithheader" in parser.ext and len(paths) == 1:
        yield from _csv_rows(paths[0], columns[:2])
    elif "tmx" in parser.ext:
        for path in paths:
            yield from Tmx.rows([_text_file(path)], Reading(Tmx.name, languages))
    elif ("txt" in parser.ext or "raw" in parser.ext) and len(paths) == 2:
        names = [f"{path.name} of {entry.did}" for path in paths]
        yield from aligned_rows([_lines(path) for path in paths], names, languages)
    else:
        for number, segments in enumerate(parser.read_segs(show_pbar=False), 1):
            first_text, second_text = [*segments, ""][:2]
            yield Sides(number, first_text or "", second_text or "")


def dataset_rows(dataset: str, cache: Path, languages: list[Language]) -> Iterator[Row]:
    """Of a downloaded dataset, in the format that the index states, without the network."""
    entry = look_up(dataset, cache)
    first = Variety.stated_by(str(entry.did.langs[0]))
    is_reversed = not (first and first.serves(languages[0]))
    in_listed_order = languages[::-1] if is_reversed else languages
    for row in _rows_in_listed_order(entry, unpacked(entry, cache), in_listed_order):
        if is_reversed and isinstance(row, Sides):
            row.source, row.target = row.target, row.source
        yield row


def _ids_in_sgml(lines: Iterator[str]) -> Iterator[str]:
    """WMT's SGML is no valid XML, so like mtdata this goes by lines."""
    document = ""
    for line in lines:
        if opened := re.search(r'<doc [^>]*docid="([^"]*)"', line, re.IGNORECASE):
            document = opened[1]
        if re.search(r'<seg id=".*">.*</seg>', line):
            yield document


def dataset_documents(dataset: str, cache: Path) -> list[str]:
    """Each row's document, for WMT's SGML and XML. Other formats have none."""
    from mtdata.parser import Parser

    entry = look_up(dataset, cache)
    parser = Parser(unpacked(entry, cache), ext=entry.in_ext or None, ent=entry)
    if "sgm" in parser.ext:
        return list(_ids_in_sgml(_lines(parser.paths[0])))
    if "wmt21xml" in parser.ext:
        documents = ElementTree.fromstring("\n".join(_lines(parser.paths[0]))).iter("doc")
        return [
            document.get("id", "")
            for document in documents
            for _ in document.iterfind(".//src//seg")
        ]
    return []
