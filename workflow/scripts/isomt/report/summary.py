"""What a study found, how surely and on what data: in brief, and at more length."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from operator import itemgetter

import pandas as pd
from boltons.iterutils import bucketize

from isomt.report.formats import span
from isomt.report.labels import labelled
from isomt.report.results import Results
from isomt.report.views.setup import shape
from isomt.specs import Json
from isomt.storage.columns import POOLED

_MOST_NAMED = 6
_THE_PAPERS = (
    "Verma, Murray and Duh (2024) find a contrast: going multilingual lowers the decoder’s "
    "isotropy, and raises the encoder’s."
)


@dataclass(frozen=True)
class Summary:
    headline: str
    found: str  # this and the next open the report
    sureness: str
    findings: list[str]
    against_paper: str
    trust: str


def _joined(words: list[str], noun: str) -> str:
    if len(words) > _MOST_NAMED:
        return f"{len(words)} {noun}"
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def _trained_pairs(results: Results) -> str:
    return _joined(list(dict.fromkeys(size["pair"] for size in results.training_sizes)), "pairs")


def data_in_brief(results: Results) -> str:
    trained = [setup for setup in results.view.setups if not setup.imported]
    setups = trained or results.view.setups
    corpora = _joined(list(dict.fromkeys(f"“{setup.corpus}”" for setup in setups)), "corpora")
    if not trained:
        pairs = _joined(list(dict.fromkeys(chain(*results.view.groups.values()))), "pairs")
        sizes = span(
            results.scores.frame.query(f"metric == 'isoscore' and pair != '{POOLED}'")["n"]
        )
        return f"The models were measured on {sizes} sentences each of {pairs}."
    models = results.scores.frame.query("seed != ''")["weights"].nunique()
    sizes = span(pd.DataFrame(results.training_sizes)["pairs"])
    return (
        f"{_counted(models, 'model')} for {_trained_pairs(results)} trained on {sizes} sentences "
        f"for each pair, from {corpora}."
    )


def describe_data(results: Results, labels: Mapping[str, str]) -> Iterator[str]:
    """A sentence for the trained models, and one for each imported one."""
    scores, setups = results.scores.frame, results.view.setups
    if trained := [setup for setup in setups if not setup.imported]:
        rows, pairs = scores[scores["seed"] != ""], _trained_pairs(results)
        corpora = _joined(list(dict.fromkeys(setup.corpus for setup in trained)), "corpora")
        sizes = span(pd.DataFrame(results.training_sizes)["pairs"])
        names = _joined(
            [f"“{labelled(setup.experiment, labels)}”" for setup in trained], "experiments"
        )
        yield (
            f"{_counted(rows['weights'].nunique(), 'model')} for {pairs}, with {shape(rows)}, "
            f"trained on {sizes} sentence pairs for each language pair from {corpora}. They make "
            f"{_counted(len(trained), 'experiment')} ({names}), with "
            f"{_counted(rows['seed'].nunique(), 'seed')}."
        )
    for setup in (setup for setup in setups if setup.imported):
        models = _joined(list(setup.imported.values()), "models")
        yield f"Imported: {models}, measured on {setup.corpus}."


def _undecided(row: Json) -> str:
    return (
        f"That is undecided, since other ways of measuring disagree: the paper’s claim has an "
        f"effect of {row['effect']:+.3f} as it defines the score, but {row['ways_that_disagree']}."
    )


@dataclass(frozen=True)
class _Gap:
    """The claim about one side, as bi minus multi."""

    name: str
    row: Json
    sign: int  # that the paper claims

    @property
    def gap(self) -> float:
        return float(self.sign * self.row["effect"])

    @property
    def is_decided(self) -> bool:
        return self.is_settled and not self.row["ways_that_disagree"]

    @property
    def is_settled(self) -> bool:
        """By the paper's way of measuring."""
        return self.row["verdict"] in ("supported", "contradicted")

    @property
    def may_be_zero(self) -> bool:
        low, high = self.row["model_low"], self.row["model_high"]
        return low is None or bool(low <= 0 <= high)

    @property
    def leader(self) -> str:
        return "bilingual" if self.gap > 0 else "multilingual"

    @property
    def is_as_claimed(self) -> bool:
        return self.gap * self.sign > 0

    @property
    def finding(self) -> str:
        row = self.row
        cells = row["cells_holding"] if self.is_as_claimed else row["cells"] - row["cells_holding"]
        size = f"by {abs(self.gap):.3f}, and in {cells} of {row['cells']} comparisons"
        interval = "no interval over trained models"
        if row["model_low"] is not None:
            ends = sorted(
                row[end] * (1 if self.is_as_claimed else -1) for end in ("model_low", "model_high")
            )
            interval = f"95% interval {ends[0]:.3f} to {ends[1]:.3f}"
        if self.is_decided:
            return f"The {self.leader} {self.name} is the more isotropic: {size} ({interval})."
        higher = f"The {self.leader} {self.name} has the higher IsoScore"
        if row["ways_that_disagree"]:
            return f"{higher}, {size} ({interval}). {_undecided(row)}"
        if row["effect_without_far"] is not None:
            return f"{higher}, {size}, but {row['reason']}."
        return f"{higher}, {size}, but that may be chance ({interval})."


def _decided(sides: list[_Gap]) -> str:
    settled = [side for side in sides if side.is_decided]
    if len(settled) == 2 and settled[0].leader == settled[1].leader:
        return f"{settled[0].leader} models are more isotropic in encoder and decoder alike."
    found = " and ".join(f"the {side.leader} {side.name}" for side in settled)
    rest = "".join(
        f"; the {side.name} is "
        + ("undecided" if side.row["ways_that_disagree"] else "inconclusive")
        for side in sides
        if not side.is_decided
    )
    return f"{found} {'are' if settled[1:] else 'is'} the more isotropic{rest}."


def _headline(sides: list[_Gap]) -> str:
    settled = [side for side in sides if side.is_decided]
    if not sides:
        return "This study has no bilingual and multilingual model to compare."
    if settled:
        is_firm = all(side.row["survives_correction"] for side in settled)
        return _decided(sides).capitalize() if is_firm else f"Tentative: {_decided(sides)}"
    if any(side.is_settled for side in sides):
        return "Undecided: which models are the more isotropic depends on how that is measured."
    leaders = {side.leader for side in sides}
    if len(leaders) > 1:
        return "Inconclusive: this study cannot tell which models are the more isotropic."
    where = "in encoder and decoder alike" if sides[1:] else f"in the {sides[0].name}"
    leading = f"the {leaders.pop()} models came out the more isotropic {where}"
    return f"Inconclusive: {leading}, but that may be chance."


def _found(sides: list[_Gap]) -> str:
    if not sides:
        return ""
    gaps = [f"the {side.leader} {side.name} scores {abs(side.gap):.3f} higher" for side in sides]
    return (
        "A model is more isotropic if its hidden states spread over more directions. In IsoScore, "
        f"which measures that from 0 to 1, {' and '.join(gaps)}."
    )


def _sureness(sides: list[_Gap]) -> str:
    if not sides:
        return ""
    if (replicates := sides[0].row["replicates"]) == 1:
        return (
            "Not at all: with one training, a gap cannot be told from chance. It takes more seeds."
        )

    def standing(side: _Gap) -> str:
        if side.row["effect_without_far"] is not None and not side.may_be_zero:
            return "rests on a few odd sentences"
        if not side.is_settled:
            return "may be chance"
        if not side.is_decided:
            return "depends on how it is measured"
        if side.row["survives_correction"]:
            return "is beyond chance"
        return "passes its own test, but fails the correction for testing many claims"

    standings = list(map(standing, sides))
    words = "; ".join(f"the {side.name}’s gap {standing(side)}" for side in sides)
    if len(sides) == 2 and standings[0] == standings[1]:
        words = f"each gap {standings[0]}"
    return f"Over {replicates} independent trainings of bi and multi, {words}."


def _against_paper(sides: list[_Gap]) -> str:
    if not sides:
        return ""
    agreeing, disagreeing, open_sides = (
        " and the ".join(side.name for side in sides if test(side))
        for test in (
            lambda side: side.is_settled and side.is_as_claimed,
            lambda side: side.is_settled and not side.is_as_claimed,
            lambda side: not side.is_settled,
        )
    )
    words = [f"agrees on the {agreeing}"] * bool(agreeing)
    words += [f"disagrees on the {disagreeing}"] * bool(disagreeing)
    words += [f"cannot decide on the {open_sides.replace(' and ', ' or ')}"] * bool(open_sides)
    outcome = ""
    if disagreeing:
        outcome = " So that contrast fails here."
    elif len(sides) == 2 and not open_sides:
        is_decided = all(side.is_decided for side in sides)
        outcome = (
            f" So that contrast holds here{'' if is_decided else ', as the paper measures it'}."
        )
    elif not all(side.is_as_claimed for side in sides):
        outcome = " These particular models do not show that contrast."
    return f"{_THE_PAPERS} This study {' and '.join(words)}.{outcome}"


def _trust(sides: list[_Gap], claims: list[Json]) -> str:
    tested = [row for row in claims if row["replicates"]]
    decided = [row for row in tested if row["verdict"] != "inconclusive"]
    surviving = sum(bool(row["survives_correction"]) for row in decided)
    tally = f"Of {len(tested)} verdicts on the paper’s results, {len(decided)} are decided"
    tally += (
        f", and {surviving} of those survive a correction for testing so many." if decided else "."
    )
    if not sides:
        return tally
    replicates = sides[0].row["replicates"]
    trainings = _counted(replicates, "independent training")
    basis = f"This rests on {trainings} (by experiment, group and seed)."
    if replicates == 1:
        return f"{basis} One cannot tell an effect from chance: add seeds."
    frail = [side.name for side in sides if side.is_settled and not side.row["survives_correction"]]
    if frail:
        tally += f" The {' and the '.join(frail)} result{'s do' if frail[1:] else ' does'} not."
    return f"{basis} {tally}"


def stances(claims: list[Json], scope: str) -> dict[str, dict[str, str]]:
    """The claims on which the study agrees and disagrees with the paper, each with where.

    Agreement goes by the headline's scope, if the claim is judged there, and by all its scopes if
    not. A disagreement is named wherever it is found.
    """
    found: dict[str, dict[str, str]] = {"agrees": {}, "disagrees": {}}
    for claim, rows in bucketize(claims, itemgetter("claim")).items():
        deciding = [row for row in rows if row["scope"] == scope] or rows
        if against := [row["scope"] for row in rows if row["against_paper"] == "disagrees"]:
            found["disagrees"][claim] = "" if scope in against else ", ".join(against)
        elif all(row["against_paper"] == "agrees" for row in deciding):
            found["agrees"][claim] = ""
    return found


def summarise(claims: list[Json], scope: str) -> Summary:
    """From the verdicts. `scope` is the one that takes in the most models."""
    of_scope = {row["claim"]: row for row in claims if row["scope"] == scope and row["cells"]}
    sides = [
        _Gap(name, of_scope[f"{name}_isoscore"], sign)
        for name, sign in (("decoder", 1), ("encoder", -1))
        if f"{name}_isoscore" in of_scope
    ]
    findings = [side.finding for side in sides]
    if (apart := of_scope.get("decoder_separation")) and apart["verdict"] == "supported":
        effect, low, high = (apart[key] for key in ("effect", "model_low", "model_high"))
        findings.append(
            "Languages lie apart in the multilingual decoder: pooling them lowers its score by "
            f"{effect:.3f} (95% interval {low:.3f} to {high:.3f})."
        )
        findings += [_undecided(apart)] if apart["ways_that_disagree"] else []
    return Summary(
        _headline(sides),
        _found(sides),
        _sureness(sides),
        findings,
        _against_paper(sides),
        _trust(sides, claims),
    )
