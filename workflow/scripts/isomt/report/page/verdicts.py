"""The page's verdicts: each with its effect, its cells, and the figure that shows it."""

from collections.abc import Iterator
from operator import itemgetter

from boltons.iterutils import bucketize

from isomt.inference.claim_notes import ABOUT
from isomt.inference.comparisons import Overview, View
from isomt.report.labels import with_labels
from isomt.specs import Json


def _anchor_of(shown_in: str, views: dict[str, list[View]], scope: View | None) -> str | None:
    """`figure gaps` becomes the name of the one that shows the most of the scope's models."""
    form, _, kind = shown_in.partition(" ")
    if not kind:
        return form

    def shared(view: View) -> int:
        return sum(shown in scope.evaluated for shown in view.evaluated) if scope else 1

    fitting = [view for view in views[form] if view.kind == kind and shared(view)]
    return max(fitting, key=shared).name if fitting else None


def _view_of(scope: str, overview: Overview) -> View | None:
    views = [*overview.scopes, *filter(None, [overview.together])]
    return next((view for view in views if view.name == scope), None)


def _links(places: tuple[str, ...], scope: View | None, views: dict[str, list[View]]) -> list[str]:
    names = (_anchor_of(place, views, scope) for place in places)
    is_a_table = scope and any(view.name == scope.name for view in views["table"])
    table_of_scope = [scope.name] if scope and is_a_table and "audit" not in places else []
    return list(dict.fromkeys([*filter(None, names), *table_of_scope]))


def _in_words(scope: str, overview: Overview) -> str:
    """Whose models a verdict is about."""
    labels = overview.whole.labels if overview.whole else {}
    view = next((view for view in overview.scopes if view.name == scope), None)
    if view is None:
        return with_labels(scope, labels)
    names = " and ".join(with_labels(shown.experiment, labels) for shown in view.evaluated)
    first = view.evaluated[0]
    if overview.whole and first in overview.whole.evaluated:
        return names
    return f"{names}, on the {first.split} set of {view.corpus_labels.get(first.dev, first.dev)}"


def widest_scope(overview: Overview, judged: list[Json]) -> str:
    """The one with the most models, by which the summary goes; of equals, on their own dev sets."""
    tested = (row for row in judged if row["claim"] == "decoder_isoscore" and row["models"])
    models = {row["scope"]: row["models"] for row in tested}
    if overview.together and overview.together.name in models:
        return overview.together.name
    home_sets = set(overview.whole.evaluated if overview.whole else [])
    on_home_sets = {
        scope.name for scope in overview.scopes if home_sets.issuperset(scope.evaluated)
    }
    return str(max(models, key=lambda name: (models[name], name in on_home_sets), default=""))


def verdict_list(
    judged: list[Json], overview: Overview, views: dict[str, list[View]]
) -> Iterator[Json]:
    labels = overview.whole.labels if overview.whole else {}
    for name, rows in bucketize(judged, itemgetter("claim")).items():
        verdicts = []
        for row in rows:
            links = _links(ABOUT[name].shown_in, _view_of(row["scope"], overview), views)
            scope = _in_words(row["scope"], overview)
            cells = [
                cell | {"cell": with_labels(cell["cell"], labels)} for cell in row["each_cell"]
            ]
            verdicts.append(
                row | {"links": links if cells else [], "of": scope, "each_cell": cells}
            )
        yield {**rows[0], "name": name, "verdicts": verdicts}
