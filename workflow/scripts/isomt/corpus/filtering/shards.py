"""Filtering in parallel: split, filter each shard, merge.

A pair's text picks its shard, so all its copies meet in one shard and deduplication needs no
other. A shard's line is `row<TAB>source<TAB>target`, and merging by row restores the order.
"""

import hashlib
import heapq
import io
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import chain, compress, islice
from pathlib import Path

import numpy as np
import polars as pl

from isomt.corpus.filtering.audit import FilterTally, report_filtering
from isomt.corpus.filtering.identifier import LanguageIdentifier
from isomt.corpus.filtering.steps import SIDES, FilterRules, Shard, known_steps
from isomt.storage import bitext
from isomt.storage.files import read_json, whole_folder, write_json
from isomt.text.sides import PAIRS_TO_INSPECT, refuse_swapped_sides

_SCHEMA = {"row": pl.Int64, "source": pl.String, "target": pl.String}


def split_corpus(
    parts: list[Path], labels: list[str], rules: FilterRules, shards: int, output: Path
) -> None:
    """Deal a pair's parts out to shards."""
    if "script" not in rules.steps:
        for part, label in zip(parts, labels, strict=True):
            start = list(islice(bitext.read_pairs(part), PAIRS_TO_INSPECT))
            refuse_swapped_sides(start, rules.languages, label)
    row = 0
    with whole_folder(output) as folder, ExitStack() as stack:
        files = [
            stack.enter_context(bitext.writer(folder / f"{index}.tsv.zst", is_temporary=True))
            for index in range(shards)
        ]
        for lines in chain.from_iterable(map(bitext.line_batches, parts)):
            dealt: list[list[bytes]] = [[] for _ in files]
            for number, line in enumerate(lines, row):
                dealt[zlib.crc32(line) % shards].append(b"%d\t%b" % (number, line))
            row += len(lines)
            for file, share in zip(files, dealt, strict=True):
                bitext.write_lines(file, share)


def _frames(shard: Path) -> Iterator[pl.DataFrame]:
    with bitext.reader(shard) as file:
        while block := file.read(1 << 22):
            yield pl.read_csv(
                block + file.readline(),
                has_header=False,
                separator="\t",
                quote_char=None,
                schema=_SCHEMA,
            )


def frame_of(pairs: list[bitext.Pair]) -> pl.DataFrame:
    return pl.DataFrame(pairs, schema=dict.fromkeys(SIDES, pl.String), orient="row")


def filter_shard(
    shards: Path,
    shard: int,
    rules: FilterRules,
    dev: Path,
    part_records: list[Path],
    output: Path,
    tally: Path,
    length_model: Path | None = None,
    identifier: Path | None = None,
    may_stop: bool = True,
) -> None:
    """Steps 1 to 5 on one shard."""
    batches = partial(_frames, shards / f"{shard}.tsv.zst")
    held_out = frame_of(list(bitext.read_pairs(dev)))
    judge = LanguageIdentifier(identifier, rules.languages, rules.labels) if identifier else None
    if judge:
        sides = [held_out[side].to_list() for side in SIDES]
        judge.try_on(sides, rules.languages, may_stop, may_warn=shard == 0)
    as_given = Shard(rules.languages, held_out, batches, length_model, judge)
    swapped = replace(as_given, languages=rules.languages[::-1])
    steps = [known_steps()[name](as_given, settings) for name, settings in rules.steps.items()]
    counts = FilterTally([read_json(record) for record in part_records], list(rules.steps))
    kept_text = hashlib.sha256()
    with bitext.writer(output, is_temporary=True) as file:
        for rows in batches():
            for step in steps:
                marked = step.rejects(rows) if len(rows) else np.zeros(0, bool)
                rejected, rows = rows.filter(marked), rows.filter(~marked)
                counts.add(step.name, rejected)
                if step.notices_swaps and len(rejected):
                    passing = ~replace(step, shard=swapped).rejects(rejected)
                    counts.add_swapped(step.name, rejected.filter(passing))
            file.write(_as_lines(rows))
            kept_text.update(_as_lines(rows.select(*SIDES)))
    # By the digest, the planner knows whether step 6 has scored this text, and needs no GPU.
    write_json(tally, {"steps": counts.as_json(), "text_digest": kept_text.hexdigest()})


def _as_lines(rows: pl.DataFrame) -> bytes:
    rows.write_csv(lines := io.BytesIO(), include_header=False, separator="\t", quote_style="never")
    return lines.getvalue()


def _kept_lines(
    shard: Path, similarities: Path | None, minimum: float, tally: FilterTally
) -> Iterator[tuple[int, bytes]]:
    scores = np.load(similarities, mmap_mode="r") if similarities else None
    start = 0
    # Small batches, since every shard is open at once.
    for lines in bitext.line_batches(shard, batch_bytes=1 << 18):
        split_lines = (line.split(b"\t", 1) for line in lines)
        rows = [(int(number), pair) for number, pair in split_lines]
        if scores is not None:
            marked = ~(scores[start : start + len(rows)].astype(np.float64) >= minimum)
            start += len(rows)
            dissimilar = compress(rows, marked.tolist())
            rejected = [(number, *pair.decode().split("\t")) for number, pair in dissimilar]
            tally.add("similarity", pl.DataFrame(rejected, schema=_SCHEMA, orient="row"))
            rows = list(compress(rows, (~marked).tolist()))
        yield from rows


def merge_shards(
    corpus: str,
    pair: str,
    shards: list[Path],
    tallies: list[Path],
    similarities: list[Path],
    part_records: list[Path],
    limits: dict[str, float],
    output: Path,
    record: Path,
    steps: Path,
    rejected: Path,
) -> None:
    """Apply step 6's threshold, restore the corpus's order, and account for every pair."""
    of_shards = (read_json(path)["steps"] for path in tallies)
    tally = FilterTally.joined([read_json(path) for path in part_records], of_shards)
    if similarities:
        tally.add_step("similarity")
    minimum = limits.get("min_similarity", -1.0)
    streams = [
        _kept_lines(shard, similarities[index] if similarities else None, minimum, tally)
        for index, shard in enumerate(shards)
    ]
    kept = 0
    with bitext.writer(output) as file:
        for batch in bitext.batched(heapq.merge(*streams), 2000):
            bitext.write_lines(file, [line for _, line in batch])
            kept += len(batch)
        report_filtering(tally, corpus, pair, kept, limits.get("max_rejected", 1), steps, rejected)
    write_json(record, {"pairs": kept})
