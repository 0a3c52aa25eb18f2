"""Which tables and figures a study gets, what each shows, and the files behind it."""

from collections.abc import Iterable, Mapping
from functools import cached_property

from isomt.analyses.known import table_with, writers
from isomt.errors import IsomtError
from isomt.inference.comparisons import Evaluated, Import, View
from isomt.quality.metrics import quality_metrics
from isomt.report.views import Added, Needs, ViewKind, figure_kinds, table_kinds
from isomt.storage.columns import MAIN, START
from isomt.study.config.study import Study
from isomt.study.config.views import FigureSelection, Selection, TableSelection
from isomt.study.plan.comparisons import comparisons_of, with_the_start
from isomt.study.plan.evaluations import Evaluation, readings_of
from isomt.study.plan.imported import imported_models
from isomt.study.plan.setups import setup_of


class Views:
    def __init__(self, study: Study, evaluations: list[Evaluation]) -> None:
        self.study, self.evaluations = study, evaluations
        self.tables = self._tables()
        self.figures = self._listed_and_added("figure", study.figures, figure_kinds())

    def _of_experiment(self, name: str) -> list[Evaluation]:
        return [
            evaluation for evaluation in self.evaluations if evaluation.model.experiment == name
        ]

    def _imports_of(self, experiment: str) -> list[Import]:
        return [model.as_import for model in imported_models(self.study, experiment)]

    @cached_property
    def _met_needs(self) -> dict[str, set[Needs]]:
        """For each experiment, what it has that a kind may need."""
        met = {}
        for name, settings in self.study.experiments.items():
            evaluations = self._of_experiment(name)
            models = [evaluation.model for evaluation in evaluations]
            files = readings_of(evaluations, "similarity", "interventions")
            translates, imports = self.study.translates(name), self._imports_of(name)
            has_several_pairs = any(len(model.pairs) > 1 for model in models)
            has = {
                Needs.NOTHING: True,
                Needs.TRANSLATIONS: translates,
                Needs.TRAINING: settings.recipe,
                Needs.STARTING_MODEL: any(model.variant.name == START for model in models),
                Needs.IMPORTED_MODELS: settings.models,
                Needs.COUNTERPARTS: any(model.counterpart for model in imports),
                Needs.CHECKPOINTS: any(model.step is not None for model in imports),
                Needs.BOTH_SYSTEMS: translates and any(model.partner for model in models),
                Needs.SEVERAL_PAIRS: translates and has_several_pairs,
                Needs.SEVERAL_LANGUAGES: has_several_pairs,
                Needs.CONTROLS: settings.controls,
                Needs.VARIANTS: len(settings.all_variants) > 1,
                Needs.SWEEP: settings.sweep,
                Needs.TRAJECTORY: settings.trajectory,
                Needs.TOKENS: "tokens" in settings.analyses,
                Needs.SIMILARITY: files["similarity"],
                Needs.INTERVENTION: files["interventions"],
            }
            met[name] = {need for need, is_met in has.items() if is_met}
        return met

    def _groups_on(self, evaluated: Evaluated, selection: Selection) -> dict[str, list[str]]:
        study, experiment = self.study, evaluated.experiment
        return {
            group: study.groups[group]
            for group in study.groups_of(experiment)
            if group in (selection.groups or [group])
            and (evaluated.dev, evaluated.split) in study.evaluation_sets(experiment, group)
        }

    def _view(self, name: str, kind: ViewKind, selection: Selection) -> View:
        metrics = list(map(str, selection.metrics)) if isinstance(selection, TableSelection) else []
        view = View(name, kind.name, [], {}, [], metrics)
        for experiment in selection.experiments or self.study.experiments:
            dev = selection.dev or self.study.experiments[experiment].corpus
            evaluated = Evaluated(experiment, dev, selection.split)
            groups = self._groups_on(evaluated, selection)
            if groups and kind.needs in self._met_needs[experiment]:
                view.evaluated.append(evaluated)
                if kind.needs is Needs.STARTING_MODEL:
                    view.comparisons.append(with_the_start(experiment))
                view.groups.update(groups)
                imports = self._imports_of(experiment)
                view.imports.extend(model for model in imports if model.group in groups)
                self._add_words(view, evaluated, "setup" in kind.reads)
                view.comparisons.extend(
                    comparison
                    for comparison in comparisons_of(self.study, experiment)
                    if comparison.variant == MAIN or kind.shows(comparison)
                )
        return view

    def _add_words(self, view: View, evaluated: Evaluated, with_setup: bool) -> None:
        if label := self.study.experiments[evaluated.experiment].label:
            view.labels[evaluated.experiment] = label
        if label := self.study.corpora[evaluated.dev].label:
            view.corpus_labels[evaluated.dev] = label
        if with_setup:
            view.setups.append(setup_of(self.study, evaluated))

    def _listed_and_added(
        self,
        section: str,
        listed: Mapping[str, TableSelection | FigureSelection] | None,
        kinds: Mapping[str, ViewKind],
    ) -> dict[str, View]:
        views = {}
        for name, selection in (listed or {}).items():
            kind = kinds[selection.kind]
            views[name] = self._view(name, kind, selection)
            if not views[name].evaluated:
                raise IsomtError(
                    f"{section}s.{name}: no experiment here has anything for the kind "
                    f"'{kind.name}' to show; it needs {kind.needs.value}"
                )
        added = {Added.ALWAYS, Added.WITHOUT_LIST} if listed is None else {Added.ALWAYS}
        for kind in (kind for kind in kinds.values() if kind.added in added):
            everything = Selection.model_validate({})
            view = self._view(f"{section}_{kind.name}", kind, everything)
            if view.evaluated:
                views.setdefault(view.name, view)
        return views

    @cached_property
    def all_comparisons(self) -> View:
        """Every variant of every experiment, on the experiment's own dev set."""
        return self._view("comparisons", table_kinds()["quality"], Selection.model_validate({}))

    @cached_property
    def whole(self) -> View:
        """The main models of every experiment, on its own dev set."""
        return self._view("the study", table_kinds()["setup"], Selection.model_validate({}))

    def of_experiments(self, name: str, experiments: list[str]) -> View:
        """Their main models, on their own dev sets."""
        selection = Selection.model_validate({"experiments": experiments})
        return self._view(name, table_kinds()["intervals"], selection)

    def of_each_evaluation_set(self, kind: ViewKind) -> list[View]:
        views = []
        for evaluated in dict.fromkeys(evaluation.evaluated for evaluation in self.evaluations):
            experiment, dev, split = evaluated.experiment, evaluated.dev, evaluated.split
            name = f"table_{experiment}"
            name += f"_{dev}" if dev != self.study.experiments[experiment].corpus else ""
            name += f"_{split}" if split != "dev" else ""
            selection = TableSelection.model_validate(
                {"experiments": [experiment], "dev": dev, "split": split}
            )
            further = self.study.experiments[experiment].quality
            selection.metrics[1:1] = [metric for metric in further if metric != "bleu"]
            views.append(self._view(name, kind, selection))
        return [view for view in views if view.evaluated]

    def _tables(self) -> dict[str, View]:
        tables = self._listed_and_added("table", self.study.tables, table_kinds())
        if self.study.tables is not None:
            for name in self.study.tables:
                self._require_its_metrics(tables[name])
            return tables
        scores = self.of_each_evaluation_set(table_kinds()["scores"])
        names = [*(view.name for view in scores), *tables]
        for view in (view for view in scores if names.count(view.name) > 1):
            raise IsomtError(
                f"experiments.{view.evaluated[0].experiment}: its table would be {view.name}, "
                "which is another table's name. Rename the experiment, or list your own `tables`."
            )
        return {view.name: view for view in scores} | tables

    def readings(self, view: View, reads: Iterable[str]) -> dict[str, list[str]]:
        """The files of the models that it compares, and of no others."""
        compared = {
            (comparison.experiment, arm.variant)
            for comparison in view.comparisons
            for arm in (comparison.bi, comparison.multi)
        }
        shown = (
            evaluation
            for evaluation in self.evaluations
            if evaluation.evaluated in view.evaluated
            and evaluation.model.group in view.groups
            and (evaluation.model.experiment, evaluation.model.variant.name) in compared
        )
        return readings_of(shown, *reads)

    def of_table(self, name: str) -> dict[str, list[str]]:
        view = self.tables[name]
        return self.readings(view, table_kinds()[view.kind].reads_for(view))

    def of_figure(self, name: str) -> dict[str, list[str]]:
        view = self.figures[name]
        return self.readings(view, figure_kinds()[view.kind].reads_for(view))

    def _require_its_metrics(self, view: View) -> None:
        for name in view.metrics:
            writer = writers()[table_with(name)]
            scorer = quality_metrics().get(name.removesuffix("_copy").removesuffix("_lookup"))
            experiments = [self.study.experiments[shown.experiment] for shown in view.evaluated]
            if scorer and not scorer.is_always_scored:
                is_there = any(scorer.name in experiment.quality for experiment in experiments)
                needs = f"`quality: [{scorer.name}]`"
            else:
                is_there = any(self.readings(view, [table_with(name)]).values())
                needs = f"`analyses: [{writer.option}]`" if writer.option else "imported `models`"
            if not is_there:
                raise IsomtError(
                    f"tables.{view.name}.metrics: its experiments have no {name}; it needs {needs} "
                    "in one of the experiments that the table shows"
                )
