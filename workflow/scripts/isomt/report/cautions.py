"""What in a study's own data should make a reader careful."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from isomt.inference.scores import DEBIASED
from isomt.report.formats import Table, plain_table, span
from isomt.report.results import Results
from isomt.report.views.length import length_rows
from isomt.storage.columns import SIMILAR_TOKEN_COUNTS
from isomt.storage.features import SIDES

READS = ("quality", "geometry", "history", "vocabulary", "sizes")
_BROKEN_SHARE = 0.02  # of a set's translations
_LENGTH_SHARE = 1 / 3  # of a first component


@dataclass(frozen=True)
class Caution:
    headline: str
    detail: str
    evidence: Table


def _unfinished(results: Results) -> Iterator[Caution]:
    chosen = results.selections
    if len(chosen) and len(late := chosen[chosen["updates"] == chosen["last"]]):
        columns = {"name": "model", "updates": "best update", "last": "last update"}
        rows = late[["experiment", "group", "seed", *columns]].rename(columns=columns)
        formats = {"best update": ",.0f", "last update": ",.0f"}
        yield Caution(
            f"{len(late)} of {len(chosen)} models had probably not finished learning",
            "Their last checkpoint was their best, so longer training may change every gap.",
            plain_table("The models whose last checkpoint was their best.", rows, formats, 2),
        )


def _unlike_tokens(results: Results) -> Iterator[Caution]:
    audit = results.vocabularies
    for side in ("source", "target") if "multi_size" in audit else ():
        bi, multi = (audit[f"{system}_{side}_tokens"].astype(float) for system in ("bi", "multi"))
        change = multi / bi - 1
        for word, sign in (("fewer", -1), ("more", 1)):
            if len(far := (sign * change)[sign * change > SIMILAR_TOKEN_COUNTS]):
                pairs = ", ".join(audit.loc[far.index, "pair"].unique())
                counts = {"bi": bi, "multi": multi, "change": change}
                rows = audit[["experiment", "group", "pair"]].assign(**counts).loc[far.index]
                formats = {"bi": ",.1f", "multi": ",.1f", "change": "+.0%"}
                yield Caution(
                    f"The {side}s have {span(far, '.0%')} {word} tokens in multi than in bi",
                    f"That is in {pairs}. A sentence’s state is the mean over its tokens, so part "
                    "of a gap may come from the vocabularies. The control multi_vocabulary tests "
                    "that.",
                    plain_table(f"Tokens in a {side} sentence, on average.", rows, formats, 2),
                )


def _broken_characters(results: Results) -> Iterator[Caution]:
    counts = results.scores.frame.query("metric == 'broken_lines'")
    for pair, rows in counts.groupby("pair", sort=False):
        if (rows["value"] > _BROKEN_SHARE * rows["n"]).any():
            by_model = (
                f"{span(of_model['value'])} of {name}’s" for name, of_model in rows.groupby("model")
            )
            yield Caution(
                f"Translations of {pair} have broken characters",
                f"Of a set’s {span(rows['n'])} lines, {' and '.join(by_model)} have them, where a "
                "model spelt a character in bytes and failed. A larger vocabulary or "
                "character_coverage helps.",
                plain_table(
                    "Translations with a broken character.",
                    rows[["experiment", "group", "model", "seed"]].assign(
                        broken=rows["value"], of=rows["n"]
                    ),
                    {"broken": ",.0f", "of": ",.0f"},
                    2,
                ),
            )


def _gap_at_the_embeddings(results: Results) -> Iterator[Caution]:
    scores = results.scores
    cells = [cell for seeds in scores.across_seeds() for cell in seeds]
    for side in SIDES:
        gaps = {
            name: [
                scores.get(cell, "bi", side, DEBIASED, layer).value
                - scores.get(cell, "multi", side, DEBIASED, layer).value
                for cell in cells
            ]
            for name, layer in (("embeddings", 0), ("last layer", None))
        }
        rows = pd.DataFrame([cell.place | {"seed": cell.seed} for cell in cells]).assign(**gaps)
        first, last = (rows[name].mean() for name in gaps)
        if first * last > 0 and abs(first) >= abs(last):
            yield Caution(
                f"The {side}’s gap is already there at the embeddings",
                f"In debiased IsoScore, bi - multi is {first:+.3f} there and {last:+.3f} at the "
                "last layer. So the layers do not create it; the vocabularies and the tag may.",
                plain_table(f"The {side}’s gap, bi - multi.", rows, dict.fromkeys(gaps, "+.3f"), 2),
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
            headline = f"Length explains {span(shares, '.0%')} of a pair’s first {side} component"
            shown = {"bi_length_r2": "bi", "multi_length_r2": "multi"}
            evidence = rows[["experiment", "group", "pair", *shown]].rename(columns=shown)
            caption = f"The share of the {side}’s first component that length explains."
            formats = dict.fromkeys(shown.values(), ".0%")
            yield Caution(headline, detail, plain_table(caption, evidence, formats, 2))


def cautions(results: Results) -> list[Caution]:
    checks = (
        _unfinished,
        _unlike_tokens,
        _broken_characters,
        _gap_at_the_embeddings,
        _length,
    )
    return [caution for check in checks for caution in check(results)]
