"""Paired differences between imported models, and between a model's two sides."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from isomt.inference.side_by_side import FIRST_WAY, SideBySide, Stack
from isomt.inference.ways import BESIDE_CONTENT
from isomt.report import panels
from isomt.report.formats import Column, Table, label_columns
from isomt.report.results import Results
from isomt.report.views import Needs, figure, table
from isomt.specs import Json

_LABELS = ("experiment", "group", "contrast", "side", "pair")


def _labels(compared: Stack, baseline: Stack, pair: str) -> Json:
    is_of_sides = compared.model == baseline.model
    contrast = compared.model if is_of_sides else f"{compared.model} - {baseline.model}"
    side = f"{compared.side} - {baseline.side}" if is_of_sides else compared.side
    labels = compared.experiment, compared.group, contrast, side, pair
    return dict(zip(_LABELS, labels, strict=True))


def _in_the_last_layer(models: SideBySide, stacks: tuple[Stack, Stack]) -> Iterator[Json]:
    pairs = models.pairs(stacks[0])
    choices = {pair: [pair] for pair in pairs} | ({"mean": pairs} if pairs[1:] else {})
    for name, chosen in choices.items():
        contrast = models.contrast(stacks, chosen)
        row = _labels(*stacks, name) | {"outcome": contrast.outcome, "cka": contrast.cka}
        for way, difference in contrast.differences.items():
            row |= difference.as_columns(way.key)
        yield row


@table(
    "contrasts",
    reads=["geometry", "similarity"],
    needs=Needs.IMPORTED_MODELS,
    title="Differences between the models",
)
def contrasts_table(results: Results) -> Table:
    models = SideBySide(results.scores)
    rows = [
        row
        for model in models.imports
        for stacks in models.stacks_to_contrast(model)
        for row in _in_the_last_layer(models, stacks)
    ]
    columns = [
        *label_columns(*_LABELS, "outcome"),
        Column(FIRST_WAY.key, "difference", "+.1f"),
        *(Column(way.key, way.words, "+.1f") for way in BESIDE_CONTENT),
        Column("cka", "CKA", ".2f"),
    ]
    caption = (
        "Differences in the dimensions that the last layer uses (the debiased participation ratio) "
        "without special and prompt tokens, and in three other ways. The outcome is undecided "
        "where one of those disagrees, and unclear where the interval includes 0. Paired 95% "
        f"intervals over {models.independent}. {results.evaluated_on}"
    )
    frame = pd.DataFrame(rows) if rows else pd.DataFrame(columns=[column.key for column in columns])
    return Table(caption, columns, frame, blocks_by=_LABELS[:-1])


def _by_layer(models: SideBySide, stacks: tuple[Stack, Stack]) -> Iterator[Json]:
    last = models.depth(stacks[0])
    points = [(layer, "") for layer in range(last + 1)]
    if any(map(models.has_a_final_norm, stacks)):
        points[-1:] = [(last, "before"), (last, "after")]
    for way in (FIRST_WAY, BESIDE_CONTENT[0]):
        for pair in models.pairs(stacks[0]):
            for layer, norm in points:
                at_norm = replace(way, is_before_norm=norm == "before")
                found = models.difference(stacks, [pair], at_norm, layer)
                place = {"way": "plain" if way == FIRST_WAY else way.words, "layer": layer}
                values = {"value": found.value, "low": found.low, "high": found.high}
                yield _labels(*stacks, pair) | place | {"norm": norm, **values, "over": found.over}


@figure(
    "contrasts",
    reads=["geometry"],
    needs=Needs.COUNTERPARTS,
    title="Differences between the models, by layer",
)
def contrasts_figure(results: Results) -> panels.Drawing:
    """Paired differences in the dimensions in use, between models of one depth.

    Special and prompt tokens are left out. The curves are before any final norm.
    """
    models = SideBySide(results.scores)
    data = pd.DataFrame(
        row
        for model in models.imports
        for stacks in models.against_counterpart(model)
        if len(set(map(models.depth, stacks))) == 1
        for row in _by_layer(models, stacks)
    )
    if data.empty:
        return panels.notice(
            "No two models have the same side at the same depth. The table compares last layers.",
            pd.DataFrame(columns=_LABELS),
        )
    places = [key for key in ("experiment", "group") if data[key].nunique() > 1]
    data = panels.titled(data, *places, "side", "way")
    labels = ("layer (0: embeddings)", "difference in dimensions")
    drawing = panels.lines(data, "layer", labels, columns=2, colour="contrast")
    for axes in drawing.figure.axes:
        axes.axhline(0, color="black", linewidth=0.7)
    return drawing
