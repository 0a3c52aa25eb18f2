"""A file of questions: the differences between scores that a researcher wants judged."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from isomt.errors import unknown
from isomt.sections import KeyFault, Label, Name, Section


class Choice(Section):
    """Some rows of metrics.tsv, by the values in their columns."""

    experiment: str | None = None
    variant: str | None = None
    group: str | None = None
    system: str | None = None
    dev: str | None = None
    split: str | None = None
    pair: str | None = None
    side: str | None = None
    layer: int | None = None
    metric: str | None = None

    def within(self, outer: "Choice") -> "Choice":
        return outer.model_copy(update=self.model_dump(exclude_none=True))


class Term(Choice):
    """One side of a difference: some rows, or the name of an earlier contrast."""

    contrast: Name | None = None

    @classmethod
    def expand_shorthand(cls, data: Any) -> Any:
        return {"contrast": data} if isinstance(data, str | int) else data

    @model_validator(mode="after")
    def _a_contrast_has_its_rows(self) -> "Term":
        if self.contrast and len(self.model_dump(exclude_none=True)) > 1:
            raise KeyFault("contrast", "give a contrast's name or columns, but not both")
        return self


class Contrast(Section):
    """One number for each seed."""

    label: Label | None = None
    where: Choice = Choice()
    of: Term
    minus: Term | None = None
    expect: Literal["above", "below", "negligible"] | None = None

    @model_validator(mode="after")
    def _only_a_difference_is_tested(self) -> "Contrast":
        if self.expect and self.minus is None:
            raise KeyFault("expect", "only a difference can be tested; add `minus`")
        return self

    @model_validator(mode="after")
    def _where_applies_to_both_or_neither(self) -> "Contrast":
        if self.minus and bool(self.of.contrast) != bool(self.minus.contrast):
            raise KeyFault("minus", "`of` and `minus` must both name a contrast, or neither")
        if self.of.contrast and self.where != Choice():
            raise KeyFault("where", f"it cannot change the rows of {self.of.contrast}; remove it")
        return self


class Question(Section):
    ask: Annotated[str, Field(min_length=1)]
    where: Choice = Choice()
    contrasts: Annotated[dict[Name, Contrast], Field(min_length=1)]


class Questions(Section):
    where: Choice = Choice()
    negligible: dict[str, Annotated[float, Field(gt=0)]] = Field(default_factory=dict)  # by metric
    questions: Annotated[list[Question], Field(min_length=1)]

    def contrasts(self) -> Iterator[tuple[Question, str, Contrast]]:
        """In order, and each with all the `where` that applies to it."""
        for question in self.questions:
            for name, contrast in question.contrasts.items():
                where = contrast.where.within(question.where.within(self.where))
                yield question, name, contrast.model_copy(update={"where": where})

    @model_validator(mode="after")
    def _names_point_back(self) -> "Questions":
        earlier: list[str] = []
        for number, question in enumerate(self.questions):
            for name, contrast in question.contrasts.items():
                path = f"questions.{number}.contrasts.{name}"
                if name in earlier:
                    raise KeyFault(path, "an earlier question has a contrast of this name")
                for key, term in {"of": contrast.of, "minus": contrast.minus}.items():
                    if term and term.contrast and term.contrast not in earlier:
                        fault = unknown("earlier contrast", term.contrast, earlier)
                        raise KeyFault(f"{path}.{key}", fault)
                earlier.append(name)
        return self
