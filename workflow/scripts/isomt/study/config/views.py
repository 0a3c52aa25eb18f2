"""Config: tables and figures."""

from typing import Annotated, Literal

from pydantic import Field

from isomt.analyses.known import known_metrics
from isomt.report.views import figure_kinds, table_kinds
from isomt.sections import Distinct, Name, Section, one_of

_KINDS = "One of [these](outputs.md#kinds-of-table-and-figure)."


class Selection(Section):
    """Which models a view shows."""

    experiments: Annotated[list[Name], Field(min_length=1), Distinct] | None = Field(
        None, description="By default all that the kind applies to."
    )
    groups: Annotated[list[Name], Field(min_length=1), Distinct] | None = Field(
        None, description="By default all."
    )
    dev: Name | None = Field(None, description="The corpus evaluated on; by default their own.")
    split: Literal["dev", "test"] = Field("dev", description="The evaluation set.")


class TableSelection(Selection):
    """A table, written as TSV, Markdown and LaTeX. Its name is a target."""

    kind: Annotated[str, one_of("kind", table_kinds)] = Field("scores", description=_KINDS)
    metrics: Annotated[
        list[Annotated[str, one_of("metric", known_metrics)]], Field(min_length=1), Distinct
    ] = Field(
        ["bleu", "isoscore", "id"],
        description="The columns of a `scores` table: any [metrics](outputs.md#metricstsv).",
    )


class FigureSelection(Selection):
    """A figure, written as PNG and PDF with its data as TSV. Its name is a target."""

    kind: Annotated[str, one_of("kind", figure_kinds)] = Field(description=_KINDS)
