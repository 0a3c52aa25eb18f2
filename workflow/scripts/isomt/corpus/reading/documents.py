"""The document of each pair of a dev or test part."""

import re
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from isomt.corpus.reading.parts import opened
from isomt.errors import IsomtError
from isomt.jobs.findings import warn
from isomt.sources import DocumentIds, formats
from isomt.sources.mtdata import dataset_documents
from isomt.storage.bitext import read_pairs
from isomt.storage.files import write_json
from isomt.text.archives import extract
from isomt.text.lines import TextFile

_PAIRS_AMONG_LINES = 0.5  # at least: `max_lines` counts blank ones too


def _lines(file: Path, member: str | None, name: str) -> list[str]:
    """Without blank ones, which reading drops from the text too."""
    with tempfile.TemporaryDirectory() as folder:
        (path,) = extract(file, [member], Path(folder)) if member else [file]
        return list(filter(None, map(str.strip, TextFile(path, name).lines())))


def _write(ids: list[str], name: str, part: Path, max_lines: int | None, output: Path) -> None:
    pairs = list(read_pairs(part))
    is_cut = max_lines is not None and len(pairs) >= max_lines * _PAIRS_AMONG_LINES
    if len(ids) < len(pairs) or (len(ids) > len(pairs) and not is_cut):
        raise IsomtError(
            f"{name} has {len(ids)} document ids for {len(pairs)} sentence pairs. It needs one "
            "line with an id for each sentence pair, and no header."
        )
    write_json(
        output, {"rows": [[document, *pair] for document, pair in zip(ids, pairs, strict=False)]}
    )


def _write_if_they_fit(
    ids: Callable[[], list[str]], name: str, part: Path, max_lines: int | None, output: Path
) -> None:
    """Nobody asked for a source's own ids, so a copy that lacks them must still serve."""
    try:
        _write(list(filter(None, ids())), name, part, max_lines, output)
    except IsomtError as error:
        warn(
            name,
            "its document ids cannot be used, so the set is cut into blocks of sentences, and "
            f"each block counts as one document. {error}",
        )
        write_json(output, {"rows": []})


def read_documents(
    part: Path, file: Path, where: DocumentIds, max_lines: int | None, output: Path
) -> None:
    name = f"{where.member} in {file}" if where.member else str(file)
    if where.reading:
        with opened([file], where.reading, output) as texts:
            ids = formats()[where.reading.layout].documents(texts, where.reading)
        if any(ids):
            _write_if_they_fit(lambda: ids, name, part, max_lines, output)
        else:
            write_json(output, {"rows": []})
    elif where.pattern is None:
        _write(_lines(file, where.member, name), name, part, max_lines, output)
    else:
        pattern = re.compile(where.pattern)

        def found() -> list[str]:
            matches = map(pattern.fullmatch, _lines(file, where.member, name))
            return [match[1] for match in matches if match]

        _write_if_they_fit(found, name, part, max_lines, output)


def read_mtdata_documents(
    dataset: str, index: Path, part: Path, max_lines: int | None, output: Path
) -> None:
    found = partial(dataset_documents, dataset, index.parent)
    _write_if_they_fit(found, dataset, part, max_lines, output)
