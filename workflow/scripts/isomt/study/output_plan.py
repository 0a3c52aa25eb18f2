"""The tables, figures and other results that a config implies, and the files behind each."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import permutations

from isomt.errors import IsomtError
from isomt.specs import Overview, View
from isomt.study.corpus_plan import CorpusPlan
from isomt.study.languages import LanguagePair
from isomt.study.layout import fill
from isomt.study.model_plan import Model, ModelPlan
from isomt.study.outputs import Figure, Output, Table

TABLE_FORMATS = ("tsv", "md", "tex")
FIGURE_FORMATS = ("png", "pdf", "tsv")

# The files of each evaluation that a kind reads, by their names in the layout.
_READS = {
    "scores": ("quality", "geometry"),
    "intervals": ("quality", "geometry", "influence"),
    "models": ("quality", "geometry"),
    "controls": ("geometry", "influence"),
    "spectrum": ("curves",),
    "sample_size": ("curves",),
    "thresholds": ("curves",),
    "learning": ("history",),
    "trajectory": ("trajectory",),
    "illustration": (),
}
_PAPER_KINDS = ("spectrum", "gaps", "separation", "layers")
_TABLE_AND_FIGURE = ("explanation", "controls", "models")
_FURTHER_TABLES = ("estimators", "intervals", *_TABLE_AND_FIGURE)
_FURTHER_FIGURES = ("sample_size", "thresholds", "learning", "trajectory", *_TABLE_AND_FIGURE)

Evaluation = tuple[Model, str, str]


class OutputPlan:
    def __init__(self, corpora: CorpusPlan, models: ModelPlan) -> None:
        self.corpora, self.models = corpora, models
        self.study, self.layout = models.study, models.layout

    @cached_property
    def evaluations(self) -> list[Evaluation]:
        return [
            (model, dev, split)
            for model in self.models.models.values()
            for dev, split in self.models.evaluation_sets(model)
        ]

    def _applies(self, kind: str, name: str) -> bool:
        experiment = self.study.experiments[name]
        partners = any(self.study.imported[model].partner for model in experiment.models or [])
        pooled = any(len(m.pairs) > 1 for m in self.models.models.values() if m.experiment == name)
        conditions = {
            "sizes": experiment.recipe,
            "learning": experiment.recipe,
            "controls": experiment.controls,
            "trajectory": experiment.trajectory,
            "models": experiment.models,
            "scores": experiment.recipe or partners,
            "gaps": experiment.recipe or partners,
            "separation": pooled,
            "explanation": pooled,
        }
        return bool(conditions.get(kind, True))

    def _view(self, name: str, kind: str, output: Output) -> View:
        study = self.study
        evaluations, groups = [], {}
        for experiment in output.experiments or study.experiments:
            wanted = (output.dev or study.experiments[experiment].corpus, output.split)
            shown = {
                group: study.groups[group]
                for group in study.groups_of(experiment)
                if group in (output.groups or [group])
                and wanted in study.evaluation_sets(experiment, group)
            }
            if shown and self._applies(kind, experiment):
                evaluations.append([experiment, *wanted])
                groups.update(shown)
        roles = {
            experiment: {model: self._role(model) for model in imported}
            for experiment, _, _ in evaluations
            if (imported := study.experiments[experiment].models)
        }
        metrics: list[str] = list(output.metrics) if isinstance(output, Table) else []
        return View(name, kind, evaluations, groups, metrics, roles)

    def _role(self, model: str) -> list[str]:
        partner = self.study.imported[model].partner
        return ["bi", partner] if partner else ["multi", model]

    def _views(
        self, section: str, named: dict[str, Table] | dict[str, Figure] | None, kinds: Iterable[str]
    ) -> dict[str, View]:
        views = {name: self._view(name, it.kind, it) for name, it in (named or {}).items()}
        for name, view in views.items():
            if not view.evaluations:
                raise IsomtError(
                    f"{section}s.{name}: no experiment here has anything for the kind "
                    f"'{view.kind}' to show; docs/outputs.md says what each kind needs"
                )
        for kind in kinds:
            view = self._view(f"{section}_{kind}", kind, Output.model_validate({}))
            if view.evaluations:
                views.setdefault(view.name, view)
        return views

    def _each_evaluation_set(self, kind: str) -> Iterator[View]:
        sets = dict.fromkeys(
            (model.experiment, dev, split) for model, dev, split in self.evaluations
        )
        for experiment, dev, split in sets:
            own = dev == self.study.experiments[experiment].corpus
            name = "_".join(["table", experiment] + [dev] * (not own) + [split] * (split != "dev"))
            table = Table.model_construct(experiments=[experiment], dev=dev, split=split)
            yield self._view(name, kind, table)

    @cached_property
    def tables(self) -> dict[str, View]:
        if self.study.tables is not None:
            return self._views("table", self.study.tables, _FURTHER_TABLES)
        scores = [it for it in self._each_evaluation_set("scores") if it.evaluations]
        further = self._views("table", None, ("sizes", *_FURTHER_TABLES))
        names = [*(it.name for it in scores), *further]
        for view in (it for it in scores if names.count(it.name) > 1):
            raise IsomtError(
                f"experiments.{view.evaluations[0][0]}: its table would be {view.name}, which is "
                "another table's name. Rename the experiment, or list your own `tables`."
            )
        return {**{it.name: it for it in scores}, **further}

    @cached_property
    def figures(self) -> dict[str, View]:
        kinds = _PAPER_KINDS if self.study.figures is None else ()
        return self._views("figure", self.study.figures, (*kinds, *_FURTHER_FIGURES))

    def _evaluations_in(self, view: View) -> list[Evaluation]:
        return [
            (model, dev, split)
            for model, dev, split in self.evaluations
            if [model.experiment, dev, split] in view.evaluations
            and model.group in view.groups
            and (model.variant == "main" or view.kind == "controls")
        ]

    def files(self, names: Iterable[str], evaluations: Iterable[Evaluation]) -> list[str]:
        paths = (
            fill(getattr(self.layout, name), model=model.id, dev=dev, split=split)
            for model, dev, split in evaluations
            for name in names
        )
        return list(dict.fromkeys(paths))

    def inputs(self, view: View) -> list[str]:
        evaluations = self._evaluations_in(view)
        if view.kind != "sizes":
            return self.files(_READS.get(view.kind, ("geometry",)), evaluations)
        paths = (
            fill(pattern, model.labels, pair=pair, corpus=dev, split=split)
            for model, dev, split in evaluations
            for pair in model.pairs
            for pattern in (self.layout.training_record, self.layout.evaluation_record)
        )
        return list(dict.fromkeys(paths))

    def _group_files(self, pattern: str) -> list[str]:
        paths = (
            fill(pattern, model.labels, dev=dev, split=split)
            for model, dev, split in self.evaluations
            if model.trained
        )
        return list(dict.fromkeys(paths))

    @cached_property
    def joined(self) -> dict[str, list[str]]:
        """Each study-wide TSV, and the pieces that it joins."""
        layout, pairs = self.layout, self.corpora.filtered_pairs
        imported = [evaluation for evaluation in self.evaluations if not evaluation[0].trained]
        trajectories = [
            (model, dev, split)
            for model, dev, split in self.evaluations
            if self.study.experiments[model.experiment].trajectory
            and (model.variant, dev, split)
            == ("main", self.study.experiments[model.experiment].corpus, "dev")
        ]
        tables = {
            "metrics": self.files(("quality", "geometry"), self.evaluations)
            + self.files(["plausibility"], imported),
            "curves": self.files(["curves"], self.evaluations)
            + self.files(["trajectory"], trajectories),
            "audit/filtering": [fill(layout.filter_steps, corpus=c, pair=p) for c, p in pairs],
            "audit/rejected": [fill(layout.rejected, corpus=c, pair=p) for c, p in pairs],
            "audit/overlap": self._group_files(layout.overlap),
            "audit/vocabulary": self._group_files(layout.vocabulary_check),
            "provenance/signatures": self.files(["signatures"], self.evaluations),
        }
        return {name: pieces for name, pieces in tables.items() if pieces}

    @property
    def _main_evaluations(self) -> list[Evaluation]:
        return [evaluation for evaluation in self.evaluations if evaluation[0].variant == "main"]

    @property
    def claim_inputs(self) -> list[str]:
        scores = self.files(("quality", "geometry", "influence"), self._main_evaluations)
        return scores + self._group_files(self.layout.vocabulary_check)

    @property
    def samples(self) -> list[str]:
        return self.files(["samples"], self._main_evaluations)

    @cached_property
    def overview(self) -> Overview:
        study = self.study
        scopes = [view for view in self.tables.values() if view.kind == "scores"]
        for whole in self._each_evaluation_set("claims"):
            (evaluation,) = whole.evaluations
            shown = {group for it in scopes if evaluation in it.evaluations for group in it.groups}
            scopes += [whole] if whole.groups.keys() - shown else []
        return Overview(
            name=study.name,
            comparable_with_paper=study.comparable_with_paper,
            scopes=scopes,
            scale_pairs=[
                [a, b] for a, b in permutations(study.experiments, 2) if self._larger(a, b)
            ],
            multiparallel=[name for name, it in study.experiments.items() if it.multiparallel],
            same_script_groups=[group for group in study.groups if self._same_script(group)],
            notes=self._notes(),
        )

    def _larger(self, first: str, second: str) -> bool:
        large, small = self.study.experiments[first], self.study.experiments[second]
        if not (large.recipe and small.recipe) or large.size_of:
            return False
        if (large.corpus, large.multiparallel) != (small.corpus, small.multiparallel):
            return False
        unlimited = float("inf")
        return bool(small.size_of) or (small.max_pairs or unlimited) < (
            large.max_pairs or unlimited
        )

    def _same_script(self, group: str) -> bool:
        targets = {LanguagePair.of(pair).target for pair in self.study.groups[group]}
        scripts = [set(self.study.language(tag).scripts) for tag in targets]
        return len(targets) > 1 and bool(set.intersection(*scripts))

    def _notes(self) -> list[str]:
        notes = []
        if rehearsal := self.study.rehearsal:
            notes.append(
                f"It is a rehearsal, with at most {rehearsal.max_updates} updates a model: its "
                "scores and verdicts mean nothing."
            )
        cut = {part.corpus for part in self.corpora.used_parts if part.source.max_lines}
        notes += [
            f"Of {corpus}, only the first lines of parts were read." for corpus in sorted(cut)
        ]
        for corpus in dict.fromkeys(corpus for corpus, _ in self.corpora.filtered_pairs):
            rules = self.study.filter_of(corpus)
            if rules and any(step and step.fit for step in (rules.language_id, rules.encoder)):
                notes.append(
                    f"{corpus} was filtered with small fitted models, not with the paper's "
                    "lid.176 and LASER."
                )
        return notes

    def table_files(self, name: str) -> list[str]:
        return [f"{fill(self.layout.table, table=name)}.{suffix}" for suffix in TABLE_FORMATS]

    def figure_files(self, name: str) -> list[str]:
        return [f"{fill(self.layout.figure, figure=name)}.{suffix}" for suffix in FIGURE_FORMATS]

    @property
    def targets(self) -> dict[str, list[str]]:
        return {
            **{name: self.table_files(name) for name in self.tables},
            **{name: self.figure_files(name) for name in self.figures},
        }

    @property
    def view_inputs(self) -> list[str]:
        views = [*self.tables.values(), *self.figures.values()]
        return list(dict.fromkeys(path for view in views for path in self.inputs(view)))

    def joined_files(self, prefix: str = "") -> list[str]:
        names = [name for name in self.joined if name.startswith(prefix)]
        return [fill(self.layout.joined, joined=name) for name in names]

    @property
    def everything(self) -> list[str]:
        layout = self.layout
        return [
            layout.report,
            layout.claims,
            *self.joined_files(),
            *(path for paths in self.targets.values() for path in paths),
            *(fill(layout.learning_curve, model=model.id) for model in self.models.trained),
        ]
