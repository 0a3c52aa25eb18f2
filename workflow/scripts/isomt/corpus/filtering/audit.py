"""The count of each step and part, a sample of what it rejected, and alarms for likely mistakes."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from isomt.corpus.filtering.steps import known_steps
from isomt.corpus.sampling import priorities
from isomt.errors import IsomtError
from isomt.jobs.messages import say
from isomt.specs import Json
from isomt.storage.files import write_tsv
from isomt.text.rows import in_words

_EXAMPLES_A_STEP = 10
_LONGEST_EXAMPLE = 300
_LIKELY_CAUSES = {
    **{name: step.likely_cause for name, step in known_steps().items()},
    "similarity": "the sides are out of step, or `min_similarity` does not suit this encoder",
}


class RejectedPair(NamedTuple):
    row: int
    source: str
    target: str


class StepCounts(NamedTuple):
    """The pairs of each part that reached a step, and that passed it."""

    step: str
    reached: np.ndarray
    passed: np.ndarray


class FilterTally:
    """Adds up over shards to the same result for any number of them."""

    def __init__(self, parts: list[Json], steps: list[str]) -> None:
        self.parts = parts
        self._part_ends = np.cumsum([part["pairs"] for part in parts])
        self.rejected: dict[str, np.ndarray] = {}
        self.swapped: dict[str, np.ndarray] = {}  # rejected, yet right with the sides swapped
        self.examples: dict[str, list[RejectedPair]] = {}
        for step in steps:
            self.add_step(step)

    def add_step(self, step: str) -> None:
        self.rejected[step] = np.zeros(len(self.parts), np.int64)
        self.swapped[step] = np.zeros(len(self.parts), np.int64)
        self.examples[step] = []

    def part_of(self, rows: np.ndarray) -> np.ndarray:
        return np.searchsorted(self._part_ends, rows, side="right")

    def _by_part(self, rows: pl.DataFrame) -> np.ndarray:
        return np.bincount(self.part_of(rows["row"].to_numpy()), minlength=len(self.parts))

    def add(self, step: str, rows: pl.DataFrame) -> None:
        self.rejected[step] += self._by_part(rows)
        chosen = np.argsort(priorities(rows["row"].to_numpy(), 0))[:_EXAMPLES_A_STEP]
        examples = [
            RejectedPair(row, source[:_LONGEST_EXAMPLE], target[:_LONGEST_EXAMPLE])
            for row, source, target in rows[chosen].select(RejectedPair._fields).iter_rows()
        ]
        self._keep_examples(step, examples)

    def add_swapped(self, step: str, rows: pl.DataFrame) -> None:
        self.swapped[step] += self._by_part(rows)

    def _keep_examples(self, step: str, more: list[RejectedPair]) -> None:
        examples = self.examples[step] + more
        order = np.argsort(priorities(np.array([example.row for example in examples], np.int64), 0))
        self.examples[step] = [examples[index] for index in order[:_EXAMPLES_A_STEP]]

    def as_json(self) -> Json:
        return {
            step: [counts.tolist(), self.swapped[step].tolist(), self.examples[step]]
            for step, counts in self.rejected.items()
        }

    @classmethod
    def joined(cls, parts: list[Json], tallies: Iterable[Json]) -> "FilterTally":
        total = cls(parts, [])
        for tally in tallies:
            for step, (rejected, swapped, examples) in tally.items():
                if step not in total.rejected:
                    total.add_step(step)
                total.rejected[step] += rejected
                total.swapped[step] += swapped
                total._keep_examples(step, [RejectedPair(*example) for example in examples])
        return total

    def steps(self) -> Iterator[StepCounts]:
        reached = np.array([part["pairs"] for part in self.parts])
        for step, rejected in self.rejected.items():
            yield StepCounts(step, reached, reached - rejected)
            reached = reached - rejected


def _step_rows(tally: FilterTally) -> Iterator[Json]:
    for index, part in enumerate(tally.parts):
        left = part["pairs"] + sum(part["dropped"].values())
        counts = [("read", left, left)]
        for reason, dropped in sorted(part["dropped"].items()):
            counts.append((reason, left, left - dropped))
            left -= dropped
        counts += [(step, into[index], out[index]) for step, into, out in tally.steps()]
        for step, into, out in counts:
            repairs = sum(part["repaired"].values()) if step == "read" else 0
            yield {
                "part": part["part"],
                "step": step,
                "pairs_in": into,
                "pairs_out": out,
                "characters_repaired": repairs,
            }


def _raise_alarms(tally: FilterTally, name: str, max_rejected: float) -> None:
    for step, reached, passed in tally.steps():
        for part, into, swapped in zip(tally.parts, reached, tally.swapped[step], strict=True):
            if swapped > max(2, 0.5 * into) and max_rejected < 1:
                raise IsomtError(
                    f"{name}: the {step} filter rejects {swapped} of {into} pairs of "
                    f"{part['part']} that would pass with the sides swapped. "
                    "List the source language's file or column first."
                )
        into, out = reached.sum(), passed.sum()
        if out == 0 or (step != "duplicate" and into - out > max_rejected * into):
            raise IsomtError(
                f"{name}: the {step} filter rejects {into - out} of {into} pairs. Most likely "
                f"{_LIKELY_CAUSES[step]}. If it is meant, raise the filter's `max_rejected`."
            )


def report_filtering(
    tally: FilterTally,
    corpus: str,
    pair: str,
    kept: int,
    max_rejected: float,
    steps: Path,
    rejected: Path,
) -> None:
    name, labels = f"{corpus} {pair}", {"corpus": corpus, "pair": pair}
    _raise_alarms(tally, name, max_rejected)
    totals = {step: int(counts.sum()) for step, counts in tally.rejected.items()}
    read = sum(part["pairs"] for part in tally.parts)
    if read - sum(totals.values()) != kept:
        raise RuntimeError(f"{name}: {read} pairs less {totals} is not the {kept} kept")
    dropped: Counter[str] = sum((Counter(part["dropped"]) for part in tally.parts), Counter())
    in_reading = f"; dropped in reading {in_words(dropped)}" if dropped else ""
    rows_read = read + dropped.total()
    say(f"{name}: kept {kept:,} of {rows_read:,}{in_reading}; rejected {in_words(totals)}")
    rows = [labels | row for row in _step_rows(tally)]
    write_tsv(steps, list(rows[0]), rows)
    examples = [
        {
            **labels,
            "part": tally.parts[int(tally.part_of(np.array(example.row)))]["part"],
            "step": step,
            "source": example.source,
            "target": example.target,
        }
        for step, of_step in tally.examples.items()
        for example in sorted(of_step)
    ]
    write_tsv(rejected, (*labels, "part", "step", "source", "target"), examples)
