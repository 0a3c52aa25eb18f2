"""Each model on each evaluation set: the analyses that it gets, and what they are given."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from boltons.iterutils import research

from isomt.analyses import Analysis, Candidate, Place
from isomt.analyses.intervention import Intervention
from isomt.analyses.known import writers
from isomt.inference.comparisons import Evaluated
from isomt.specs import Json
from isomt.storage.columns import MAIN, SystemLabels
from isomt.study.plan.layout import model_folder, on_disk
from isomt.study.plan.model import SECOND_TAG, Model
from isomt.study.plan.parts import Text
from isomt.study.plan.planned import Planned
from isomt.study.variants import MAIN_VARIANT

_SENTENCES_OF_A_QUICK_CHECK = 32
_PEERS = {"_of_multi": "partner", "_of_counterpart": "counterpart", "_of_next_seed": "next_seed"}


class _Input(str):
    """Among an analysis's arguments, a path that its job must wait for."""


def _inputs(paths: Iterable[str]) -> list[_Input]:
    return list(map(_Input, dict.fromkeys(paths)))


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
    def is_on_its_dev_set(self) -> bool:
        return (self.dev, self.split) == (self.model.settings.corpus, "dev")

    def gets(self, analysis: Analysis) -> bool:
        model, settings = self.model, self.model.settings
        if analysis.option and not (self.is_main and analysis.option in settings.analyses):
            return False
        candidate = Candidate(
            model.pairs,
            is_imported=not model.is_trained,
            translates=self.study.translates(model.experiment),
            has_peer=bool(model.counterpart or model.next_seed),
            follows_training=model.is_trained
            and settings.trajectory
            and model.variant.name not in settings.controls,
        )
        return analysis.applies(candidate)

    def outputs(self, name: str, directions: Iterable[str] = ()) -> list[str]:
        """An analysis's one file of that name, or its file for each pair."""
        pattern = self.layout.of_analysis(name)
        paths = (self.path(pattern, direction=pair) for pair in directions or self.model.pairs)
        return list(dict.fromkeys(paths))

    def files_to_read(self, reading: str) -> list[str]:
        """For a name in a view's `reads`; none where this evaluation has no such thing."""
        if reading in writers():
            return self.outputs(reading) if self.gets(writers()[reading]) else []
        # Of the experiment's main data, also for a variant that has other data.
        main, layout = replace(self, model=replace(self.model, variant=MAIN_VARIANT)), self.layout
        if reading == "sizes":
            of_sets = [self.path(layout.evaluation_record, pair=pair) for pair in self.model.pairs]
            return main.data_files(layout.training_record) + of_sets
        if reading == "vocabulary":
            return list(filter(None, [main.model.vocabulary_audit(self.dev, self.split)]))
        is_trained = self.model.is_trained
        return [self.path(layout.history)] if reading == "history" and is_trained else []

    def arguments(self, analysis: Analysis, direction: str | None) -> Json:
        offer = _Offer(self, direction)
        return {name: offer.of_name(name) for name in analysis.reads}

    def inputs(self, analysis: Analysis, direction: str | None) -> list[str]:
        """The model's own file is the first, since it tells whether the model has diverged."""
        arguments = self.arguments(analysis, direction)
        leading = [arguments[name] for name in ("model", "identity") if name in arguments]
        found = research([leading, arguments], lambda _, __, value: isinstance(value, _Input))
        paths = [str(path) for _, path in found]
        check = self.model.check_before_use(self.dev, self.split)
        if analysis.place is Place.MODEL and "plausibility" not in analysis.writes:
            paths.append(check)
        return list(dict.fromkeys(paths))


@dataclass(frozen=True)
class _Offer:
    """What an analysis can ask for: each method is the name of a parameter."""

    _evaluation: Evaluation
    _direction: str | None  # of a job for one pair

    @property
    def _model(self) -> Model:
        return self._evaluation.model

    def of_name(self, name: str) -> Any:
        evaluation, pairs = self._evaluation, self._model.pairs
        if name in writers():
            paths = _inputs(evaluation.outputs(name))
            return paths if "{direction}" in writers()[name].writes[name].path else paths[0]
        for ending, role in _PEERS.items():
            if name.endswith(ending):
                peer, output = getattr(self._model, role), name.removesuffix(ending)
                return (
                    _inputs(replace(evaluation, model=peer).outputs(output, pairs)) if peer else []
                )
        return getattr(self, name)()

    def model(self) -> Json:
        return {"files": _inputs(self._model.files), "card": self._model.card}

    def pointer(self) -> str | None:
        evaluation, is_trained = self._evaluation, self._model.is_trained
        return _Input(evaluation.path(evaluation.layout.store_pointer)) if is_trained else None

    def identity(self) -> Json:
        return {"labels": self._evaluation.labels, "pointer": self.pointer()}

    def pairs(self) -> list[str]:
        return list(self._model.pairs)

    def directions(self) -> list[Any]:
        return self._model.directions

    def direction(self) -> Any:
        return self._model.direction(str(self._direction))

    def tokenizers(self) -> dict[str, str]:
        return {pair: self._evaluation.study.bleu_tokenizer(pair) for pair in self._model.pairs}

    def beam(self) -> int:
        return self._model.settings.beam

    def quality_asked(self) -> list[str]:
        return sorted(self._model.settings.quality)

    def quality_files(self) -> dict[str, _Input]:
        """For the scores that need one."""
        files = {
            "spbleu": on_disk(self._evaluation.study.quality_models.spbleu),
            "comet": self._evaluation.outputs("comet_scores")[0],
        }
        return {name: _Input(files[name]) for name in self.quality_asked() if name in files}

    def comet_folders(self) -> list[_Input]:
        models = self._evaluation.study.quality_models
        return _inputs(map(model_folder, (models.comet, models.comet_encoder)))

    def max_loss(self) -> float | None:
        return self._model.max_loss

    def sentences_to_check(self) -> int | None:
        """Where nothing is translated, the loss on all of them would take most of the time."""
        is_quick = not self._evaluation.study.translates(self._model.experiment)
        return _SENTENCES_OF_A_QUICK_CHECK if is_quick else None

    def intervention(self) -> Intervention:
        settings = self._model.settings.intervention
        return Intervention(settings.layer, settings.size, int(self._model.labels["seed"] or 0))

    def _text(self, pair: str) -> Text:
        return Text(self._evaluation.study, self._evaluation.dev, pair, self._evaluation.split)

    def evaluation_set(self) -> str:
        return _Input(self._text(str(self._direction).removesuffix(SECOND_TAG)).evaluation_set)

    def evaluation_sets(self) -> list[_Input]:
        return _inputs(self._text(pair).evaluation_set for pair in self._model.pairs)

    def sets_of_group(self) -> dict[str, str]:
        """Also of the pairs that this model does not translate."""
        pairs = self._evaluation.study.groups[self._model.group]
        return {pair: _Input(self._text(pair).evaluation_set) for pair in pairs}

    def _texts_of_experiment(self) -> list[Text]:
        study, dev, split = self._evaluation.study, self._evaluation.dev, self._evaluation.split
        pairs = sorted(study.pairs_of(self._model.experiment))
        return [self._text(pair) for pair in pairs if study.has_text(dev, pair, split)]

    def matched_sets(self) -> list[_Input]:
        """The records of the experiment's evaluation sets, whose smallest is the matched size."""
        evaluation, record = self._evaluation, self._evaluation.layout.evaluation_record
        return _inputs(
            evaluation.path(record, pair=text.pair) for text in self._texts_of_experiment()
        )

    def unit_files(self) -> Json:
        texts = self._texts_of_experiment()
        return {
            "id_files": _inputs(path for text in texts for path in text.documents),
            "parts": _inputs(path for text in texts for path in text.files),
        }

    def looked_up(self) -> list[_Input]:
        return _inputs(self._evaluation.data_files(self._evaluation.layout.looked_up))

    def features_of_second_tag(self) -> str | None:
        if self._model.variant.tagging != "two-tags":
            return None
        return _Input(self._evaluation.outputs("features", [self._model.pairs[0] + SECOND_TAG])[0])


def readings_of(evaluations: Iterable[Evaluation], *readings: str) -> dict[str, list[str]]:
    listed = list(evaluations)
    return {
        reading: list(
            dict.fromkeys(
                path for evaluation in listed for path in evaluation.files_to_read(reading)
            )
        )
        for reading in readings
    }


def evaluations_of(models: Iterable[Model]) -> list[Evaluation]:
    return [
        Evaluation(model.study, model, dev, split)
        for model in models
        for dev, split in model.study.evaluation_sets(model.experiment, model.group)
    ]
