"""How each pair's training text is filtered, and with which models."""

from dataclasses import dataclass

from isomt.corpus.filtering.fitting_text import Fitting
from isomt.corpus.filtering.steps import FilterRules, known_steps, steps_that_are_on
from isomt.installation.code_digests import digest_of_declaration
from isomt.study.config.filters import Filter, FitIdentifier
from isomt.study.config.study import Study
from isomt.study.plan.layout import model_folder, on_disk
from isomt.study.plan.parts import Text, training_texts
from isomt.study.plan.planned import Planned


@dataclass(frozen=True)
class FilteredPair(Planned):
    corpus: str
    pair: str  # as the corpus lists it

    def path(self, pattern: str, **values: object) -> str:
        filter_name = self.study.corpora[self.corpus].filter
        return pattern.format(corpus=self.corpus, pair=self.pair, filter=filter_name, **values)

    @property
    def text(self) -> Text:
        return Text(self.study, self.corpus, self.pair, "train")

    @property
    def settings(self) -> Filter | None:
        return self.study.filter_of(self.corpus)

    @property
    def rules(self) -> FilterRules:
        steps = steps_that_are_on(self.settings.model_dump() if self.settings else {})
        languages = self.study.languages_of(self.pair)
        labels = {side.tag: self.study.labels_of(side.tag) for side in languages if self.identifier}
        accepted = {tag: of_side for tag, of_side in labels.items() if of_side is not None}
        return FilterRules(languages, steps, accepted)

    @property
    def has_fitted_encoder(self) -> bool:
        return bool(self.settings and self.settings.encoder and self.settings.encoder.fit)

    @property
    def limits(self) -> dict[str, float]:
        keys = {"min_similarity", "max_rejected"}
        return self.settings.model_dump(include=keys) if self.settings else {}

    @property
    def length_model(self) -> str | None:
        return self.path(self.layout.length_model) if "length" in self.rules.steps else None

    @property
    def code_of_steps(self) -> list[str]:
        return [digest_of_declaration(known_steps()[name]) for name in self.rules.steps]

    @property
    def identifier(self) -> str | None:
        step = self.settings.language_id if self.settings else None
        if step is None:
            return None
        return on_disk(step.model) if step.model else self.path(self.layout.identifier)

    @property
    def encoder(self) -> list[str]:
        """LASER's three files, or one folder."""
        step = self.settings.encoder if self.settings else None
        if step is None:
            return []
        if step.sentence_transformer:
            return [model_folder(step.sentence_transformer)]
        return list(map(on_disk, step.inputs)) if step.laser else [self.path(self.layout.encoder)]

    @property
    def shard_count(self) -> int:
        return self.study.corpora[self.corpus].shards

    def shards(self, pattern: str) -> list[str]:
        return [self.path(pattern, shard=shard) for shard in range(self.shard_count)]

    @property
    def similarities(self) -> list[str]:
        return self.shards(self.layout.similarities) if self.encoder else []


@dataclass(frozen=True)
class FittedModel(Planned):
    filter_name: str
    step: str  # language_id or encoder

    @property
    def _settings(self) -> FitIdentifier:
        fit: FitIdentifier = getattr(self.study.filters[self.filter_name], self.step).fit
        return fit

    @property
    def texts(self) -> list[str]:
        return [on_disk(file) for file in self._settings.inputs]

    @property
    def fitting(self) -> Fitting:
        languages = [self.study.language(tag) for tag in self._settings.languages]
        return Fitting(languages, **self._settings.model_dump(exclude={"languages", "text"}))


def filtered_pairs(study: Study) -> list[FilteredPair]:
    """Those that some model is trained on."""
    return [FilteredPair(study, text.corpus, text.pair) for text in training_texts(study)]
