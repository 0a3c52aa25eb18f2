"""Config: tables and figures."""

from typing import Annotated, Literal

from pydantic import Field

from isomt.analyses.known import known_metrics
from isomt.report.views import figure_kinds, table_kinds
from isomt.sections import Distinct, Name, Section, one_of

_KINDS = (
    "What to show, as the name of one of the [kinds of table and "
    "figure](outputs.md#kinds-of-table-and-figure)."
)


class Selection(Section):
    """Which models a table or a figure shows."""

    experiments: Annotated[list[Name], Field(min_length=1), Distinct] | None = Field(
        None,
        description="The experiments to show. The default is all those that the `kind` applies to.",
    )
    groups: Annotated[list[Name], Field(min_length=1), Distinct] | None = Field(
        None, description="The groups to show. The default is all of them."
    )
    dev: Name | None = Field(
        None,
        description="The name of the corpus whose dev or test set gives the scores. The default "
        "is each experiment's own corpus.",
    )
    split: Literal["dev", "test"] = Field(
        "dev", description="Whether the scores are those of the dev set or of the test set."
    )


class TableSelection(Selection):
    """A table, written as TSV, Markdown and LaTeX. `isomt run NAME` makes this table alone."""

    kind: Annotated[str, one_of("kind", table_kinds)] = Field("scores", description=_KINDS)
    metrics: Annotated[
        list[Annotated[str, one_of("metric", known_metrics)]], Field(min_length=1), Distinct
    ] = Field(
        ["bleu", "isoscore", "id"],
        description="The [metrics](outputs.md#metricstsv) that a table of the kind `scores` has "
        "as its columns.",
    )


class FigureSelection(Selection):
    """A figure, written as PNG and PDF with its data as TSV. `isomt run NAME` makes it alone."""

    kind: Annotated[str, one_of("kind", figure_kinds)] = Field(description=_KINDS)
