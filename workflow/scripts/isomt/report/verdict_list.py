"""The page's verdicts: each with its effect, its cells, and the figure that shows it."""

from collections.abc import Iterator

import pandas as pd

from isomt.report.claim_notes import ABOUT
from isomt.specs import Json, Overview, View


def anchor_of(shown_in: str, views: dict[str, list[View]], scope: View | None = None) -> str | None:
    """`figure gaps` becomes the name of the one that shows the most of the scope's models."""
    form, _, kind = shown_in.partition(" ")
    if not kind:
        return form

    def shared(view: View) -> int:
        return sum(own in scope.evaluated for own in view.evaluated) if scope else 1

    fitting = [view for view in views[form] if view.kind == kind and shared(view)]
    return max(fitting, key=shared).name if fitting else None


def _view_of(scope: str, overview: Overview) -> View | None:
    views = [*overview.scopes, *filter(None, [overview.together])]
    return next((view for view in views if view.name == scope), None)


def _links(places: tuple[str, ...], scope: View | None, views: dict[str, list[View]]) -> list[str]:
    names = (anchor_of(place, views, scope) for place in places)
    is_a_table = scope and any(view.name == scope.name for view in views["table"])
    own_table = [scope.name] if scope and is_a_table and "audit" not in places else []
    return list(dict.fromkeys([*filter(None, names), *own_table]))


def verdict_list(
    judged: pd.DataFrame, cells: pd.DataFrame, overview: Overview, views: dict[str, list[View]]
) -> Iterator[Json]:
    by_finding = dict(list(cells.groupby(["claim", "scope"])))
    for name, rows in judged.groupby("claim", sort=False):
        findings = []
        for row in rows.to_dict("records"):
            own = by_finding.get((name, row["scope"]))
            links = _links(ABOUT[name].shown_in, _view_of(row["scope"], overview), views)
            shown = [] if own is None else own.to_dict("records")
            findings.append(row | {"each_cell": shown, "links": links if shown else []})
        yield {**findings[0], "name": name, "findings": findings}
