"""The study-wide files, the pieces that each is made of, and the targets."""

from collections import defaultdict
from functools import cached_property
from itertools import product

from isomt.analyses.known import writers
from isomt.inference.contrasts import comparison_reads
from isomt.report import cautions
from isomt.study.plan.datasets import Dataset
from isomt.study.plan.evaluations import readings_of
from isomt.study.plan.filtering import FilteredPair
from isomt.study.plan.layout import layout_of
from isomt.study.plan.trained import TrainedModel
from isomt.study.plan.views import Views


class Targets:
    def __init__(
        self, views: Views, filtered: list[FilteredPair], trained: list[TrainedModel]
    ) -> None:
        self._views, self._filtered, self._trained = views, filtered, trained
        self._layout, self._all = layout_of(views.study.name), views.evaluations
        self._main = [evaluation for evaluation in self._all if evaluation.is_main]
        self._of_trained = [main for main in self._main if isinstance(main.model, TrainedModel)]

    @cached_property
    def joined(self) -> dict[str, list[str]]:
        """Each study-wide TSV, and the pieces that it joins."""
        layout = self._layout
        tables: dict[str, list[str]] = defaultdict(list)
        for evaluation, (name, analysis) in product(self._all, writers().items()):
            output = analysis.writes[name]
            if output.joined_into and (
                evaluation.is_on_its_dev_set or not output.only_on_its_dev_set
            ):
                tables[output.joined_into] += evaluation.files_to_read(name)
        overlaps = (path for main in self._main for path in main.data_files(layout.overlap))
        tables |= {
            "audit/filtering": [pair.path(layout.filter_steps) for pair in self._filtered],
            "audit/rejected": [pair.path(layout.rejected) for pair in self._filtered],
            "audit/overlap": list(dict.fromkeys(overlaps)),
            "audit/vocabulary": readings_of(self._main, "vocabulary")["vocabulary"],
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
    def claim_readings(self) -> dict[str, list[str]]:
        of_data = readings_of(self._of_trained, "sizes", "vocabulary")
        return readings_of(self._main, "quality", "geometry") | of_data

    @property
    def comparison_readings(self) -> dict[str, list[str]]:
        return self._views.readings(self._views.all_comparisons, comparison_reads())

    @cached_property
    def page_readings(self) -> dict[str, dict[str, list[str]]]:
        """Of each table, and of the whole study for the summary and the cautions."""
        views = self._views
        of_tables = {name: views.of_table(name) for name in views.tables}
        return of_tables | {views.whole.name: self.summary_readings}

    @property
    def summary_readings(self) -> dict[str, list[str]]:
        return self._views.readings(self._views.whole, [*cautions.READS, "similarity"])

    @property
    def samples(self) -> list[str]:
        return readings_of(self._main, "samples")["samples"]

    @cached_property
    def named(self) -> dict[str, list[str]]:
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
            *(path for paths in self.named.values() for path in paths),
            # Or Snakemake would not miss a deleted model whose scores are still there.
            *(model.record for model in self._trained),
            *(layout.card.format(model=model.id) for model in self._trained),
            *(layout.learning_curve.format(model=model.id) for model in self._trained),
        ]
