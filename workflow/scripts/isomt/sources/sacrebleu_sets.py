"""sacrebleu's test sets. It gives the address and reads the files; the transfer is ours."""

import copy
import tempfile
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator

from isomt.errors import IsomtError, unknown
from isomt.sections import File
from isomt.sources import DocumentIds, Format, other_variety
from isomt.specs import Language, Reading
from isomt.text import xml
from isomt.text.alignment import aligned_rows
from isomt.text.cldr import usual_code
from isomt.text.compression import blaming_damage_on
from isomt.text.lines import TextFile
from isomt.text.rows import Row


def _test_sets() -> dict[str, Any]:
    from sacrebleu.dataset import DATASETS

    return dict(DATASETS)


def _check_name(name: str) -> str:
    if name not in _test_sets():
        raise IsomtError(unknown("test set", name, _test_sets()))
    if len(_test_sets()[name].data) > 1:
        raise IsomtError(
            f"{name} is spread over several downloads. Write it out with `sacrebleu -t {name} -l "
            "PAIR --echo src ref`, and give that as `tsv`"
        )
    return name


def _direction(name: str, languages: list[Language]) -> str | None:
    """As the set spells it: the pair, or else its reverse."""
    listed = {
        tuple(map(usual_code, pair.split("-"))): pair for pair in _test_sets()[name].langpairs
    }
    codes = tuple(usual_code(language.code) for language in languages)
    return listed.get(codes) or listed.get(codes[::-1])


def _paths(name: str, pair: str) -> list[str]:
    """One in a table has its column in front: `2:test.tsv`."""
    listed = _test_sets()[name].langpairs[pair]
    return [listed["path"]] if isinstance(listed, dict) else list(listed)


def _members(name: str, pair: str) -> list[str]:
    return list(dict.fromkeys(path.split(":")[-1] for path in _paths(name, pair)))


@contextmanager
def _fields(texts: list[TextFile], reading: Reading) -> Iterator[dict[str, TextFile]]:
    """A file of lines for each language's first text, and for `docid` if there is one."""
    name = str(reading.test_set)
    pair = str(_direction(name, reading.languages))
    extracted = dict(zip(_members(name, pair), texts, strict=True))
    for member, text in extracted.items():
        if member.endswith(".xml"):
            deque(xml.elements(text, "doc"), 0)  # sacrebleu's own parser would expand entities
    listed, paths = _test_sets()[name].langpairs[pair], []
    for column, colon, member in (path.rpartition(":") for path in _paths(name, pair)):
        paths.append(f"{column}{colon}{extracted[member].path.resolve()}")
    with tempfile.TemporaryDirectory() as folder, blaming_damage_on(texts[0].name):
        test_set = copy.copy(_test_sets()[name])
        test_set.data, test_set.md5, test_set._rawdir, test_set._outdir = [], [], folder, folder
        test_set.langpairs = {
            pair: listed | {"path": paths[0]} if isinstance(listed, dict) else paths
        }
        files = dict(zip(test_set.fieldnames(pair), test_set.get_files(pair), strict=True))
        source, target = map(usual_code, pair.split("-"))
        found = {source: files["src"], target: test_set.get_reference_files(pair)[0]}
        found |= {"docid": files["docid"]} if "docid" in files else {}
        yield {key: TextFile(Path(path), f"{name} {pair} {key}") for key, path in found.items()}


class SacrebleuSet(Format):
    name = "sacrebleu"
    description = (
        "The name of a test set that sacrebleu knows, such as `wmt21`. isomt downloads the set "
        "with its document ids."
    )
    value_type = Annotated[str, AfterValidator(_check_name)]
    options = ("archive",)
    usual_pairs = 2000

    @staticmethod
    def rows(texts: list[TextFile], reading: Reading) -> Iterator[Row]:
        with _fields(texts, reading) as fields:
            sides = [fields[usual_code(language.code)] for language in reading.languages]
            names = [side.name for side in sides]
            yield from aligned_rows([side.lines() for side in sides], names, reading.languages)

    @classmethod
    def documents(cls, texts: list[TextFile], reading: Reading) -> list[str]:
        with _fields(texts, reading) as fields:
            return list(fields["docid"].lines()) if "docid" in fields else []

    @property
    def inputs(self) -> list[File]:
        return [self.archive or File.model_validate(_test_sets()[self.value].data[0])]

    def reading(self, general: Reading) -> Reading:
        pair = str(_direction(self.value, general.languages))
        return replace(general, members=_members(self.value, pair), test_set=self.value)

    def document_ids(self, reading: Reading) -> DocumentIds:
        return DocumentIds(None, reading=reading)

    @property
    def label(self) -> str:
        return f"sacrebleu {self.value}"

    @property
    def short_name(self) -> str:
        return str(self.value).replace("/", "_")

    def language_fault(self, languages: list[Language]) -> str | None:
        if _direction(self.value, languages):
            return other_variety(self.value, [language.code for language in languages], languages)
        pairs = ", ".join(_test_sets()[self.value].langpairs)
        return f"{self.value} does not have this pair, only {pairs}"
