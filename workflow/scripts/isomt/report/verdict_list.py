"""The page's verdicts: each with its effect, its cells, and the figure that shows it."""

from collections.abc import Iterator
from operator import itemgetter

from boltons.iterutils import bucketize

from isomt.inference.claim_notes import ABOUT
from isomt.inference.comparisons import Overview, View
from isomt.specs import Json


def anchor_of(shown_in: str, views: dict[str, list[View]], scope: View | None = None) -> str | None:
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
    names = (anchor_of(place, views, scope) for place in places)
    is_a_table = scope and any(view.name == scope.name for view in views["table"])
    table_of_scope = [scope.name] if scope and is_a_table and "audit" not in places else []
    return list(dict.fromkeys([*filter(None, names), *table_of_scope]))


def verdict_list(
    judged: list[Json], overview: Overview, views: dict[str, list[View]]
) -> Iterator[Json]:
    for name, rows in bucketize(judged, itemgetter("claim")).items():
        verdicts = []
        for row in rows:
            links = _links(ABOUT[name].shown_in, _view_of(row["scope"], overview), views)
            verdicts.append(row | {"links": links if row["each_cell"] else []})
        yield {**rows[0], "name": name, "verdicts": verdicts}
