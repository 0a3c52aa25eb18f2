"""What was trained on what."""

from collections.abc import Iterator

import pandas as pd

from isomt.inference.comparisons import Setup
from isomt.report.formats import Column, Table, label_columns, span
from isomt.report.results import Results
from isomt.report.views import Needs, table
from isomt.specs import Json

_MOST_SOURCES = 4
_Items = Iterator[tuple[str, str]]


def _by_model(rows: pd.DataFrame, column: str) -> str:
    return "; ".join(f"{name} {span(of_model[column])}" for name, of_model in rows.groupby("model"))


def _listed(sources: list[str]) -> str:
    more = len(sources) - _MOST_SOURCES
    return ", ".join(sources[:_MOST_SOURCES]) + (f" and {more} more" if more > 0 else "")


def shape(scores: pd.DataFrame) -> str:
    """From the states that were measured, and so true of any model."""
    final = scores[(scores["metric"] == "isoscore") & scores["is_final_layer"]]
    layers = (
        f"{span(of_side['layer'])} {side}" for side, of_side in final.groupby("side", sort=False)
    )
    return f"{' and '.join(layers)} layers of width {span(final['dim'])}"


def _of_text(results: Results, setup: Setup, group: str) -> _Items:
    records = [
        record
        for record in results.training_sizes
        if (record["experiment"], record["group"]) == (setup.experiment, group)
    ]
    yield "corpus", setup.corpus
    for pair in results.view.groups[group]:
        words = []
        if samples := [record for record in records if record["pair"] == pair]:
            state = "that pass the filters" if setup.is_filtered else "available"
            kept = f"{samples[0]['filtered']:,} {state}"
            drawn = span(pd.Series(record["pairs"] for record in samples))
            words.append(f"{drawn} training pairs of {kept}, from {_listed(setup.training[pair])}.")
        if size := results.evaluation_size(setup.experiment, pair):
            words.append(f"Evaluated on {size:,}, from {_listed(setup.evaluation[pair])}.")
        yield pair, " ".join(words)


def _of_training(results: Results, setup: Setup, place: str) -> _Items:
    audit = results.vocabularies.query(place) if len(results.vocabularies) else pd.DataFrame()
    systems = [system for system in ("bi", "multi") if f"{system}_size" in audit and len(audit)]
    sizes = (f"{system} {span(audit[f'{system}_size'].astype(int))}" for system in systems)
    yield "vocabulary", f"{'; '.join(sizes)} ({setup.vocabulary})" if systems else setup.vocabulary
    for name, rows in results.selections.query(place).groupby("name", sort=False):
        updates = f"update {span(rows['updates'])} of {span(rows['last'])}"
        chosen = f"{updates}, in epoch {span(rows['epoch'])}, by {setup.selected_by}"
        if setup.average > 1:
            chosen += f"; averaged with the next best, up to {setup.average} in all"
        yield f"checkpoint, {name}", chosen


def _of_models(setup: Setup, scores: pd.DataFrame) -> _Items:
    if setup.imported:
        for name, of_model in scores.groupby("model", sort=False):
            yield str(name), f"{setup.imported[str(name)]}, with {shape(of_model)}"
    else:
        yield "architecture", f"{setup.architecture}, with {shape(scores)}"
        yield "seeds", ", ".join(scores["seed"].unique())
    if len(counted := scores[scores["metric"] == "parameters"]):
        yield "parameters", _by_model(counted, "value")


@table(
    "setup",
    reads=["setup", "sizes", "geometry", "likelihood", "history", "vocabulary"],
    needs=Needs.NOTHING,
    title="Data and models",
)
def setup_table(results: Results) -> Table:
    rows: list[Json] = []
    setups = {setup.experiment: setup for setup in results.view.setups}
    for (experiment, group), scores in results.scores.frame.groupby(
        ["experiment", "group"], sort=False
    ):
        setup, place = setups[experiment], f"experiment == {experiment!r} and group == {group!r}"
        items = [*_of_text(results, setup, group), *_of_models(setup, scores)]
        items += [] if setup.imported else _of_training(results, setup, place)
        rows += (
            {"experiment": experiment, "group": group, "item": key, "setting": words}
            for key, words in items
        )
    columns = [
        *label_columns("experiment", "group"),
        Column("item", ""),
        Column("setting", "setup"),
    ]
    caption = "The data and the main models of each experiment. A range spans its models or seeds."
    return Table(caption, columns, pd.DataFrame(rows))
