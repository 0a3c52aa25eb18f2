"""Config: tables and figures."""

from typing import Annotated, Literal

from pydantic import Field

from isomt.study.section import Distinct, Name, Section

TableKind = Literal[
    "scores", "sizes", "estimators", "intervals", "explanation", "controls", "models"
]
FigureKind = Literal[
    "illustration",
    "spectrum",
    "gaps",
    "separation",
    "layers",
    "sample_size",
    "thresholds",
    "explanation",
    "learning",
    "controls",
    "trajectory",
    "models",
]
ScoreColumn = Literal[
    "bleu", "chrf", "isoscore", "id", "isoscore_debiased", "isoscore_matched", "id_matched"
]


class Output(Section):
    experiments: Annotated[list[Name], Field(min_length=1), Distinct] | None = Field(
        None, description="By default all that the kind applies to."
    )
    groups: Annotated[list[Name], Field(min_length=1), Distinct] | None = Field(
        None, description="By default all."
    )
    dev: Name | None = Field(None, description="The corpus evaluated on; by default their own.")
    split: Literal["dev", "test"] = Field("dev", description="The evaluation set.")


class Table(Output):
    """A table, written as TSV, Markdown and LaTeX. Its name is a target."""

    kind: TableKind = Field("scores", description="See outputs.md.")
    metrics: Annotated[
        list[ScoreColumn],
        Field(min_length=1),
        Distinct,
    ] = Field(["bleu", "isoscore", "id"], description="The columns of a `scores` table.")


class Figure(Output):
    """A figure, written as PNG and PDF with its data as TSV. Its name is a target."""

    kind: FigureKind = Field(description="See outputs.md.")
