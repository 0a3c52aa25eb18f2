"""What the claims and the report are told of the study as a whole."""

from collections.abc import Iterator
from dataclasses import replace

from isomt.inference.comparisons import Overview, View
from isomt.report.views import table_kinds
from isomt.study.config.experiments import Experiment
from isomt.study.config.study import Study
from isomt.study.plan.plan import Plan


def _scopes(plan: Plan) -> list[View]:
    """The tables of scores, and all that none of them shows."""
    scopes = [view for view in plan.views.tables.values() if view.kind == "scores"]
    for whole in plan.views.of_each_evaluation_set(table_kinds()["intervals"]):
        (evaluated,) = whole.evaluated
        shown = {group for view in scopes if evaluated in view.evaluated for group in view.groups}
        if whole.groups.keys() - shown:
            # The user's own table of this name may show something else, and has its own verdicts.
            is_taken = any(scope.name == whole.name for scope in scopes)
            name = f"{evaluated.experiment} on {evaluated.dev}.{evaluated.split}"
            scopes.append(replace(whole, name=name) if is_taken else whole)
    return scopes


def _together(plan: Plan, scopes: list[View]) -> View | None:
    trained = [name for name, experiment in plan.study.experiments.items() if experiment.recipe]
    if len(trained) < 2:
        return None
    view = plan.views.of_experiments("all experiments", trained)
    is_listed = any(
        (scope.evaluated, scope.groups) == (view.evaluated, view.groups) for scope in scopes
    )
    return None if is_listed else view


def _resamples(first: Experiment, second: Experiment) -> bool:
    """Which of the two is the larger is known only once their text is filtered."""
    return (
        bool(first.recipe and second.recipe)
        and (first.corpus, first.multiparallel) == (second.corpus, second.multiparallel)
        and first.disjoint == second.disjoint
        and (first.size_of, first.max_pairs) != (second.size_of, second.max_pairs)
    )


def _resampled(study: Study) -> dict[str, list[str]]:
    others = {}
    for name, experiment in study.experiments.items():
        found = [key for key, other in study.experiments.items() if _resamples(experiment, other)]
        if found:
            others[name] = found
    return others


def _targets_share_a_script(study: Study, group: str) -> bool:
    targets = [study.languages_of(pair)[1] for pair in study.groups[group]]
    scripts = {target.tag: set(target.scripts) for target in targets}
    return len(scripts) > 1 and bool(set.intersection(*scripts.values()))


def _notes(plan: Plan) -> Iterator[str]:
    def named(corpus: str) -> str:
        return plan.study.corpora[corpus].label or corpus

    for corpus in sorted({part.corpus for part in plan.parts if part.source.max_lines}):
        yield f"Of the corpus “{named(corpus)}”, only the first lines of each file were read."
    for corpus, settings in {pair.corpus: pair.settings for pair in plan.filtered}.items():
        if settings and any(model.fit for model in settings.models.values()):
            yield (
                f"The corpus “{named(corpus)}” was filtered with small fitted models, not with "
                "the paper's lid.176 and LASER."
            )


def overview_of(plan: Plan) -> Overview:
    study, scopes = plan.study, _scopes(plan)
    return Overview(
        name=study.name,
        comparable_with_paper=study.comparable_with_paper,
        scopes=scopes,
        resampled=_resampled(study),
        multiparallel=[
            name for name, settings in study.experiments.items() if settings.multiparallel
        ],
        same_script_groups=[name for name in study.groups if _targets_share_a_script(study, name)],
        notes=list(_notes(plan)),
        together=_together(plan, scopes),
        whole=plan.views.whole,
        is_rehearsal=bool(study.rehearsal),
    )
