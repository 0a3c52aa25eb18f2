"""Random pairs, written in each format by its usual writer, read back unchanged."""

import csv
import gzip
import io
import json
import random
from xml.etree import ElementTree

import pytest
from pyarrow import Table, parquet

from isomt.corpus.reading.parts import read_part
from isomt.sections import File
from isomt.sources import source_kinds
from isomt.specs import Reading
from isomt.storage.bitext import read_pairs
from isomt.text.languages import describe
from support.text import as_tsv
from support.wmt_archives import wmt21_archive

WORDS = [
    "the",
    "окно",
    "文件",
    "שלום",
    "é",
    "🙂",
    "NA",
    "null",
    "007",
    "1,50",
    "English",
    "en",
    "ru",
]
WORDS += ['"', '""', "'", ",", ";", "|", "\\", "\\n", "#", "&amp;", "<b>", "</s>", "]]>", "{", "=1"]


def random_pairs(seed):
    chance = random.Random(seed)

    def sentence():
        return " ".join(chance.choices(WORDS, k=chance.randint(1, 9)))

    return [("So it goes.", "Так бывает.")] + [
        (f"{sentence()} word", f"слово {sentence()}") for _ in range(chance.choice([3, 60, 1200]))
    ]


def as_csv(pairs, delimiter):
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows([("en", "ru"), *pairs])
    return text.getvalue().encode()


def nested(pairs):
    return [{"id": n, "translation": {"ru": ru, "en": en}} for n, (en, ru) in enumerate(pairs)]


def as_parquet(pairs):
    parquet.write_table(Table.from_pylist(nested(pairs)), file := io.BytesIO(), row_group_size=500)
    return file.getvalue()


def as_tmx(pairs):
    body = ElementTree.SubElement(root := ElementTree.Element("tmx"), "body")
    for pair in pairs:
        unit = ElementTree.SubElement(body, "tu")
        for language, text in zip(("en", "ru"), pair, strict=True):
            variant = ElementTree.SubElement(unit, "tuv", {"xml:lang": language})
            ElementTree.SubElement(variant, "seg").text = text
    return ElementTree.tostring(root, "utf-8")


WRITERS = [
    ("files", lambda pairs: ["\n".join(side).encode() for side in zip(*pairs, strict=True)]),
    ("tsv", lambda pairs: [as_tsv(pairs).encode()]),
    *(("csv", lambda pairs, mark=mark: [as_csv(pairs, mark)]) for mark in ",;\t"),
    ("jsonl", lambda pairs: ["\n".join(map(json.dumps, nested(pairs))).encode()]),
    ("parquet", lambda pairs: [as_parquet(pairs)]),
    ("tmx", lambda pairs: [gzip.compress(as_tmx(pairs))]),
    ("sacrebleu", lambda pairs: [wmt21_archive("en-ru", pairs)]),
]


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize(("layout", "write"), WRITERS)
def test_round_trip(tmp_path, layout, write, seed):
    pairs, reading = random_pairs(seed), Reading(layout, [describe("en"), describe("ru")], True)
    files = [tmp_path / str(index) for index, _ in enumerate(write(pairs))]
    for file, content in zip(files, write(pairs), strict=True):
        file.write_bytes(content)
    if layout == "sacrebleu":
        reading = source_kinds()[layout]("wmt21", File(at="own.tgz")).reading(reading)
    read_part(files, reading, "part", tmp_path / "part", tmp_path / "record")
    assert list(read_pairs(tmp_path / "part")) == pairs
