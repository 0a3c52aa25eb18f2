"""The study-wide files, the pieces that each is made of, and the targets."""

from collections.abc import Iterable
from functools import cached_property

from isomt.report import cautions
from isomt.report.contrasts import COMPARISON_READS
from isomt.study.plan.datasets import Dataset
from isomt.study.plan.evaluations import Evaluation, readings_of
from isomt.study.plan.filtering import FilteredPair
from isomt.study.plan.layout import layout_of
from isomt.study.plan.trained import TrainedModel
from isomt.study.plan.views import Views


def _paths(evaluations: Iterable[Evaluation], *patterns: str) -> list[str]:
    paths = (evaluation.path(pattern) for evaluation in evaluations for pattern in patterns)
    return list(dict.fromkeys(paths))


class Results:
    def __init__(
        self, views: Views, filtered: list[FilteredPair], trained: list[TrainedModel]
    ) -> None:
        self._views, self._filtered, self._trained = views, filtered, trained
        self._layout, self._all = layout_of(views.study.name), views.evaluations
        self._main = [evaluation for evaluation in self._all if evaluation.is_main]
        self._of_trained = [run for run in self._main if isinstance(run.model, TrainedModel)]

    @cached_property
    def joined(self) -> dict[str, list[str]]:
        """Each study-wide TSV, and the pieces that it joins."""
        layout = self._layout
        of_imported = [run for run in self._all if not isinstance(run.model, TrainedModel)]
        on_own_dev_set = [
            run for run in self._all if (run.dev, run.split) == (run.model.settings.corpus, "dev")
        ]
        tables = {
            "metrics": [
                *_paths(self._all, layout.quality, layout.geometry, layout.likelihood),
                *_paths(of_imported, layout.plausibility),
                *readings_of(self._all, "tokens", "similarity"),
            ],
            "curves": [
                *_paths(self._all, layout.curves),
                *readings_of(on_own_dev_set, "trajectory", "bits"),
            ],
            "interventions": readings_of(self._all, "interventions"),
            "audit/filtering": [pair.path(layout.filter_steps) for pair in self._filtered],
            "audit/rejected": [pair.path(layout.rejected) for pair in self._filtered],
            "audit/overlap": list(
                dict.fromkeys(path for run in self._main for path in run.data_files(layout.overlap))
            ),
            "audit/vocabulary": readings_of(self._main, "vocabulary"),
            "provenance/prompts": _paths(of_imported, layout.prompts),
            "provenance/signatures": _paths(self._all, layout.signatures),
        }
        return {name: pieces for name, pieces in tables.items() if pieces}

    def joined_files(self, prefix: str | tuple[str, ...] = "") -> list[str]:
        names = [name for name in self.joined if name.startswith(prefix)]
        return [self._layout.joined.format(joined=name) for name in names]

    @cached_property
    def datasets(self) -> list[Dataset]:
        """Each group's main one, also where nothing is trained, and all that are trained on."""
        study = self._views.study
        of_groups = (
            Dataset(study, experiment, group, None)
            for experiment in study.experiments
            for group in study.groups_of(experiment)
        )
        return list(dict.fromkeys([*of_groups, *(model.dataset for model in self._trained)]))

    @property
    def early_checks(self) -> list[str]:
        trained_on = dict.fromkeys(model.dataset for model in self._trained)
        at_risk = (dataset for dataset in trained_on if dataset.small_vocabularies)
        return [
            *dict.fromkeys(dataset.sides_check for dataset in self.datasets),
            *(dataset.path(self._layout.alphabet_check) for dataset in at_risk),
        ]

    @property
    def claim_inputs(self) -> list[str]:
        return [
            *readings_of(self._main, "quality", "geometry"),
            *readings_of(self._of_trained, "sizes", "vocabulary"),
        ]

    @property
    def comparison_inputs(self) -> list[str]:
        return self._views.inputs(self._views.all_comparisons, COMPARISON_READS)

    @property
    def samples(self) -> list[str]:
        return _paths(self._main, self._layout.samples)

    @property
    def table_inputs(self) -> list[str]:
        """With those behind the page's summary and cautions."""
        paths = [path for name in self._views.tables for path in self._views.table_inputs(name)]
        return list(dict.fromkeys(paths + self._views.inputs(self._views.whole, cautions.READS)))

    @cached_property
    def targets(self) -> dict[str, list[str]]:
        targets = {}
        for name in self._views.tables:
            stem = self._layout.table.format(table=name)
            targets[name] = [f"{stem}.tsv", f"{stem}.md", f"{stem}.tex"]
        for name in self._views.figures:
            stem = self._layout.figure.format(figure=name)
            targets[name] = [f"{stem}.png", f"{stem}.pdf", f"{stem}.tsv"]
        return targets

    @property
    def everything(self) -> list[str]:
        layout = self._layout
        return [
            *self.early_checks,
            layout.report,
            layout.claims,
            layout.comparisons,
            *self.joined_files(),
            *(path for paths in self.targets.values() for path in paths),
            # Or Snakemake would not miss a deleted model whose scores are still there.
            *(model.record for model in self._trained),
            *(layout.learning_curve.format(model=model.id) for model in self._trained),
        ]
