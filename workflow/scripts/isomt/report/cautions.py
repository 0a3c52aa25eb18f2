"""What in a study's own data should make a reader careful."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from isomt.inference.scores import DEBIASED
from isomt.report.results import Results
from isomt.report.views.length import length_rows
from isomt.report.views.setup import span
from isomt.storage.columns import SIMILAR_TOKEN_COUNTS
from isomt.storage.features import SIDES

READS = ("quality", "geometry", "history", "vocabulary", "sizes")
_BROKEN_SHARE = 0.02  # of a set's translations
_LENGTH_SHARE = 1 / 3  # of a first component


@dataclass(frozen=True)
class Caution:
    headline: str
    detail: str
    shown_in: str  # a kind of table or figure, or a part of the page


def _unfinished(results: Results) -> Iterator[Caution]:
    chosen = results.selections
    if len(chosen) and (count := (chosen["updates"] == chosen["last"]).sum()):
        yield Caution(
            f"{count} of {len(chosen)} models had probably not finished learning",
            "Their last checkpoint was their best, so longer training may change every gap.",
            "figure learning",
        )


def _unlike_tokens(results: Results) -> Iterator[Caution]:
    audit = results.vocabularies
    for side in ("source", "target") if "multi_size" in audit else ():
        bi, multi = (audit[f"{system}_{side}_tokens"].astype(float) for system in ("bi", "multi"))
        change = multi / bi - 1
        for word, sign in (("fewer", -1), ("more", 1)):
            if len(far := (sign * change)[sign * change > SIMILAR_TOKEN_COUNTS]):
                pairs = ", ".join(audit.loc[far.index, "pair"].unique())
                yield Caution(
                    f"multi’s {side}s have {span(far, '.0%')} {word} tokens than bi’s",
                    f"That is in {pairs}. A sentence’s state is the mean over its tokens, so part "
                    "of a gap may come from the vocabularies. The control multi_vocabulary tests "
                    "that.",
                    "audit",
                )


def _broken_characters(results: Results) -> Iterator[Caution]:
    counts = results.scores.frame.query("metric == 'broken_lines'")
    for pair, rows in counts.groupby("pair", sort=False):
        if (rows["value"] > _BROKEN_SHARE * rows["n"]).any():
            by_model = (
                f"{span(of_model['value'])} of {name}’s" for name, of_model in rows.groupby("model")
            )
            yield Caution(
                f"{pair} translations have broken characters",
                f"Of a set’s {span(rows['n'])} lines, {' and '.join(by_model)} have them, where a "
                "model spelt a character in bytes and failed. A larger vocabulary or "
                "character_coverage helps.",
                "samples",
            )


def _gap_at_the_embeddings(results: Results) -> Iterator[Caution]:
    scores = results.scores
    cells = [cell for seeds in scores.across_seeds() for cell in seeds]
    for side in SIDES:
        first, last = (
            pd.Series(
                scores.get(cell, "bi", side, DEBIASED, layer).value
                - scores.get(cell, "multi", side, DEBIASED, layer).value
                for cell in cells
            ).mean()
            for layer in (0, None)
        )
        if first * last > 0 and abs(first) >= abs(last):
            yield Caution(
                f"the {side}’s gap is already there at the embeddings",
                f"In debiased IsoScore, bi - multi is {first:+.3f} there and {last:+.3f} at the "
                "last layer. So the layers do not create it; the vocabularies and the tag may.",
                "table setup",
            )


def _length(results: Results) -> Iterator[Caution]:
    for side, rows in length_rows(results.scores).groupby("side"):
        shares = rows[["bi_length_r2", "multi_length_r2"]].stack().dropna()
        if shares.max() > _LENGTH_SHARE:
            detail = "A pooled score hides this."
            if (moved := (rows["gap_without_length"] - rows["gap"]).abs()).notna().any():
                most = rows.loc[moved.idxmax()]
                detail = (
                    f"With length regressed out, the gap of {most['pair']} moves from "
                    f"{most['gap']:+.3f} to {most['gap_without_length']:+.3f}, the most of any."
                )
            headline = f"length explains {span(shares, '.0%')} of a pair’s first {side} component"
            yield Caution(headline, detail, "table length")


def cautions(results: Results) -> list[Caution]:
    checks = (
        _unfinished,
        _unlike_tokens,
        _broken_characters,
        _gap_at_the_embeddings,
        _length,
    )
    return [caution for check in checks for caution in check(results)]
