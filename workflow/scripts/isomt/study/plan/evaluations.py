"""Each model on each evaluation set: what its jobs read, and the files that they leave."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from isomt.specs import Evaluated, Intervention, target_of
from isomt.storage.columns import MAIN, SystemLabels
from isomt.study.plan.model import SECOND_TAG, Model
from isomt.study.plan.parts import Text
from isomt.study.plan.planned import Planned
from isomt.study.variants import MAIN_VARIANT


@dataclass(frozen=True)
class Evaluation(Planned):
    model: Model
    dev: str
    split: str

    def path(self, pattern: str, **values: object) -> str:
        return pattern.format(**self.labels, model=self.model.id, corpus=self.dev, **values)

    def data_files(self, pattern: str) -> list[str]:
        """About its model's training text: one, or one for each pair. Imported models have none."""
        where = {"dev": self.dev, "split": self.split}
        paths = (self.model.data_file(pattern, pair=pair, **where) for pair in self.model.pairs)
        return list(dict.fromkeys(filter(None, paths)))

    @property
    def labels(self) -> SystemLabels:
        return {**self.model.labels, "dev": self.dev, "split": self.split}

    @property
    def evaluated(self) -> Evaluated:
        return Evaluated(self.model.experiment, self.dev, self.split)

    @property
    def is_main(self) -> bool:
        return self.model.variant.name == MAIN

    @property
    def sets(self) -> list[str]:
        return self.layout.evaluation_sets(self.dev, self.model.pairs, self.split)

    @property
    def group_sets(self) -> dict[str, str]:
        """Of all its group's pairs, also those that this model does not translate."""
        pairs = self.study.groups[self.model.group]
        sets = self.layout.evaluation_sets(self.dev, pairs, self.split)
        return dict(zip(pairs, sets, strict=True))

    @property
    def follows_training(self) -> bool:
        """Whether its snapshots are measured."""
        settings = self.model.settings
        return settings.trajectory and self.model.variant.name not in settings.controls

    def set_of(self, direction: str) -> str:
        return self.sets[self.model.pairs.index(direction.removesuffix(SECOND_TAG))]

    @property
    def check(self) -> str:
        return self.model.check_before_use(self.dev, self.split)

    @property
    def tokenizers(self) -> dict[str, str]:
        return {pair: self.study.bleu_tokenizer(pair) for pair in self.model.pairs}

    def of_each_pair(self, pattern: str) -> list[str]:
        return [self.path(pattern, pair=pair, direction=pair) for pair in self.model.pairs]

    def of_other(self, model: Model | None, pattern: str) -> list[str]:
        """Another model's files for this one's pairs."""
        others = [replace(self, model=model)] if model else []
        pairs = self.model.pairs
        return [run.path(pattern, pair=pair, direction=pair) for run in others for pair in pairs]

    @property
    def second_tag_features(self) -> str | None:
        if self.model.variant.tagging != "two-tags":
            return None
        return self.path(self.layout.features, direction=self.model.pairs[0] + SECOND_TAG)

    @property
    def _pairs_of_experiment(self) -> list[str]:
        pairs = sorted(self.study.pairs_of(self.model.experiment))
        return [pair for pair in pairs if self.study.has_text(self.dev, pair, self.split)]

    @property
    def matched_sets(self) -> list[str]:
        """The records of the experiment's evaluation sets, whose smallest is the matched size."""
        record = self.layout.evaluation_record
        return [self.path(record, pair=pair) for pair in self._pairs_of_experiment]

    @property
    def _texts_of_experiment(self) -> list[Text]:
        """Of all its pairs, so that its models agree on each sentence's unit."""
        return [Text(self.study, self.dev, pair, self.split) for pair in self._pairs_of_experiment]

    @property
    def documents(self) -> list[str]:
        paths = (path for text in self._texts_of_experiment for path in text.documents)
        return list(dict.fromkeys(paths))

    @property
    def parts(self) -> list[str]:
        return list(
            dict.fromkeys(path for text in self._texts_of_experiment for path in text.files)
        )

    def _has(self, analysis: str) -> bool:
        return self.is_main and analysis in self.model.settings.analyses

    @property
    def has_similarity(self) -> bool:
        model = self.model
        return self._has("similarity") and bool(
            model.baseline or model.next_seed or model.pairs[1:]
        )

    @property
    def is_intervened(self) -> bool:
        return self._has("intervention") and len(set(map(target_of, self.model.pairs))) > 1

    @property
    def intervention(self) -> Intervention:
        settings = self.model.settings.intervention
        return Intervention(settings.layer, settings.size, seed=int(self.labels["seed"] or 0))

    def _of_data(self, reading: str) -> list[str]:
        """Of the experiment's main data, also for a variant that has other data."""
        main = replace(self, model=replace(self.model, variant=MAIN_VARIANT))
        if reading == "vocabulary":
            return main.data_files(self.layout.vocabulary_check)
        of_training = main.data_files(self.layout.training_record)
        return of_training + self.of_each_pair(self.layout.evaluation_record)

    def files_to_read(self, reading: str) -> list[str]:
        """For one of `report.views.READINGS`; none where this evaluation has no such thing."""
        layout, settings = self.layout, self.model.settings
        if reading in ("sizes", "vocabulary"):
            return self._of_data(reading)
        records = [layout.model_record] if settings.recipe else []
        patterns = {
            "quality": [layout.quality, layout.quality_influence],
            "setup": [],  # the view itself holds it
            "likelihood": [layout.likelihood],
            # A model's record tells which other models are the same one.
            "geometry": [layout.geometry, layout.influence, *records],
            "curves": [layout.curves],
            "history": [layout.history] if settings.recipe else [],
            "trajectory": [layout.trajectory] if self.follows_training else [],
            "bits": [layout.snapshot_bits] if self.follows_training else [],
            "tokens": [layout.tokens] if self._has("tokens") else [],
            "similarity": [layout.similarity] if self.has_similarity else [],
            "interventions": [layout.interventions] if self.is_intervened else [],
        }
        return [self.path(pattern) for pattern in patterns[reading]]


def readings_of(evaluations: Iterable[Evaluation], *readings: str) -> list[str]:
    paths = []
    for evaluation in evaluations:
        paths += [path for reading in readings for path in evaluation.files_to_read(reading)]
    return list(dict.fromkeys(paths))


def evaluations_of(models: Iterable[Model]) -> list[Evaluation]:
    return [
        Evaluation(model.study, model, dev, split)
        for model in models
        for dev, split in model.study.evaluation_sets(model.experiment, model.group)
    ]
