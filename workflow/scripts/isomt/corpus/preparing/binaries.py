"""Text to the memory-mapped datasets that `fairseq-preprocess` would write, in bounded memory."""

import struct
import tempfile
from collections.abc import Iterable
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from isomt.corpus.preparing import vocabulary
from isomt.corpus.sampling import sample_lines
from isomt.storage import bitext
from isomt.storage.binaries import describe
from isomt.storage.files import whole_file, whole_folder, write_json, write_text

_INDEX_HEADER = b"MMIDIDX\x00\x00" + struct.pack("<Q", 1)
_SIZES_AT_ONCE = 1 << 20


class _DatasetWriter:
    """PREFIX.bin holds the tokens; PREFIX.idx a header, all sizes, then all byte offsets."""

    def __init__(self, prefix: Path, vocabulary_size: int, stack: ExitStack) -> None:
        self._prefix = prefix
        self._code, self._type = (8, "<u2") if vocabulary_size < 65500 else (9, "<u4")
        self._tokens = stack.enter_context(whole_file(Path(f"{prefix}.bin")))
        self._sizes = stack.enter_context(tempfile.TemporaryFile(dir=prefix.parent))  # noqa: SIM115

    def add(self, sentences: list[list[int]]) -> None:
        self._tokens.write(np.fromiter(chain.from_iterable(sentences), self._type).tobytes())
        self._sizes.write(np.fromiter(map(len, sentences), "<i4").tobytes())

    def finish(self) -> None:
        count, offset = self._sizes.tell() // 4, 0
        with whole_file(Path(f"{self._prefix}.idx")) as index:
            index.write(_INDEX_HEADER + struct.pack("<BQ", self._code, count))
            self._sizes.seek(0)
            while block := self._sizes.read(4 * _SIZES_AT_ONCE):
                index.write(block)
            self._sizes.seek(0)
            while block := self._sizes.read(4 * _SIZES_AT_ONCE):
                lengths = np.frombuffer(block, "<i4").astype("<i8") * np.dtype(self._type).itemsize
                index.write((offset + np.cumsum(lengths) - lengths).tobytes())
                offset += int(lengths.sum())


def _write_split(
    batches: Iterable[list[bytes]], stem: Path, pair: str, model: Any, tags: list[int], threads: int
) -> int:
    rows = 0
    with ExitStack() as stack:
        source_file, target_file = (
            _DatasetWriter(Path(f"{stem}.{pair}.{language}"), len(model), stack)
            for language in pair.split("-")
        )
        for lines in filter(None, batches):
            sources, targets = (
                model.encode(side, add_eos=True, num_threads=threads)
                for side in bitext.columns(lines)
            )
            if tags:
                sources = [[tags[row % len(tags)], *ids] for row, ids in enumerate(sources, rows)]
            source_file.add(sources)
            target_file.add(targets)
            rows += len(lines)
        source_file.finish()
        target_file.finish()
    return rows


def _validation_lines(dev_set: Path, even_with: list[Path], most: int | None) -> list[list[bytes]]:
    sizes = [len(list(bitext.read_pairs(path))) for path in (dev_set, *even_with)]
    return list(sample_lines([dev_set], min(*sizes, most or sizes[0])))


def gather_text(
    pair: str,
    training_set: Path,
    dev_set: Path,
    even_with: list[Path],
    output: Path,
    max_validation: int | None = None,
) -> None:
    """For a hub model, which has its own tokenizer. Unpacked, so that only the text names it."""
    splits = {
        "train": bitext.line_batches(training_set),
        "valid": iter(_validation_lines(dev_set, even_with, max_validation)),
    }
    rows = dict.fromkeys(splits, 0)
    with whole_folder(output) as folder:
        for split, batches in splits.items():
            with whole_file(folder / f"{split}.tsv") as file:
                for lines in batches:
                    bitext.write_lines(file, lines)
                    rows[split] += len(lines)
        describe(folder, pair, rows["train"])


def binarise_pair(
    pair: str,
    training_set: Path,
    dev_set: Path,
    even_with: list[Path],
    sentencepiece: Path,
    tags: list[str],
    output: Path,
    max_validation: int | None = None,
    threads: int = 1,
) -> None:
    """Encode a pair's training and validation sets. Rows take the tags in turn."""
    model = vocabulary.load(sentencepiece)
    tag_ids = [model.piece_to_id(tag) for tag in tags]
    validation = _validation_lines(dev_set, even_with, max_validation)
    with whole_folder(output) as folder:
        batches = bitext.line_batches(training_set)
        rows = _write_split(batches, folder / "train", pair, model, tag_ids, threads)
        _write_split(validation, folder / "valid", pair, model, tag_ids, threads)
        references = bitext.columns(list(chain.from_iterable(validation)))[1]
        write_json(folder / "references.json", references)
        for language in pair.split("-"):
            write_text(folder / f"dict.{language}.txt", vocabulary.dictionary_text(model))
        describe(folder, pair, rows)
