"""The plan as a whole."""

from itertools import chain
from pathlib import Path

from isomt.jobs.findings import Finding, collect
from isomt.jobs.receipts import Receipts
from isomt.specs import Json
from isomt.study.config.study import Study
from isomt.study.plan.downloads import Downloads
from isomt.study.plan.evaluations import evaluations_of
from isomt.study.plan.filtering import filtered_pairs
from isomt.study.plan.imported import imported_models, starting_models
from isomt.study.plan.layout import layout_of
from isomt.study.plan.model import Model
from isomt.study.plan.parts import used_parts
from isomt.study.plan.targets import Targets
from isomt.study.plan.trained import TrainedModel, trained_models
from isomt.study.plan.views import Views


class Plan:
    def __init__(self, study: Study) -> None:
        self.study, self.layout = study, layout_of(study.name)
        self.filtered = filtered_pairs(study)
        self.parts = used_parts(study)
        self.models: dict[str, Model] = {
            model.id: model
            for experiment in study.experiments
            for of_a_kind in (imported_models, starting_models, trained_models)
            for model in of_a_kind(study, experiment)
        }
        self.trained = [model for model in self.models.values() if isinstance(model, TrainedModel)]
        self.downloads = Downloads(study, self.parts, self.filtered)
        self.evaluations = evaluations_of(self.models.values())
        self.views = Views(study, self.evaluations)
        self.targets = Targets(self.views, self.filtered, self.trained)

    def first_with_recipe(self, name: str) -> TrainedModel:
        return next(model for model in self.trained if model.recipe_name == name)

    @property
    def subjects(self) -> dict[str, list[str]]:
        """The values that these wildcards take, by which a dropped job's findings are told."""
        values = {
            "model": self.models,
            "data": [dataset.path("{data}") for dataset in self.targets.datasets],
            "recipe": [model.recipe_name for model in self.trained],
            "part": [part.name for part in self.parts],
            "corpus": [part.corpus for part in self.parts],
            "pair": [*(part.pair for part in self.parts), *chain(*self.study.groups.values())],
            "dev": [evaluation.dev for evaluation in self.evaluations],
            "split": [evaluation.split for evaluation in self.evaluations],
        }
        return {wildcard: sorted(set(taken)) for wildcard, taken in values.items()}

    @property
    def contents(self) -> Json:
        """For `isomt.load`, which has no config: the evaluations, and each table's pieces."""
        name_of, targets = Receipts(Path(self.layout.root)).name_of, self.targets
        pieces = {
            "metrics": targets.joined["metrics"],
            "claims": chain(*targets.claim_readings.values()),
            "comparisons": chain(*targets.comparison_readings.values()),
        }
        return {
            "evaluations": [
                evaluation.labels | {"pairs": evaluation.model.pairs}
                for evaluation in self.evaluations
            ],
            "uses": sorted(set(self._files_from_outside)),
            "pieces": {table: sorted(set(map(name_of, paths))) for table, paths in pieces.items()},
        }

    @property
    def _files_from_outside(self) -> list[str]:
        """Of imported and starting models, which `isomt clean` spares in another study."""
        imported = (model.files for model in self.models.values() if not model.is_trained)
        return [*chain(*imported, *(model.start_files for model in self.trained))]

    def findings(self) -> list[Finding]:
        return collect(Path(self.layout.findings_of_jobs), self.subjects)

    @property
    def envs(self) -> list[str]:
        """The tool sets that this study's jobs use."""
        names = {"corpus", "report", *(model.env for model in self.models.values())}
        if any(pair.encoder for pair in self.filtered):
            names.add("embed")
        if self.study.asks_for("comet"):
            names.add("comet")
        if self.downloads.paths:
            names.add("download")
        return sorted(names)
