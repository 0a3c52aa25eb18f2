"""All the analyses of this folder, with their outputs and metrics."""

from functools import cache

from isomt.analyses import Analysis
from isomt.installation.declarations import instances_in
from isomt.specs import Metric
from isomt.storage.columns import BEFORE_NORM, WITHOUT_FAR

_FIRST = ("translations", "quality", "features", "geometry", "likelihood")


@cache
def analyses() -> dict[str, Analysis]:
    return instances_in("isomt.analyses", Analysis, first=_FIRST)


@cache
def writers() -> dict[str, Analysis]:
    """By the names of their outputs."""
    return {output: analysis for analysis in analyses().values() for output in analysis.writes}


@cache
def metrics_by_table() -> dict[str, dict[str, Metric]]:
    """For each output that is a score table, the metrics that its rows may have."""
    tables = {}
    for name, analysis in writers().items():
        if analysis.writes[name].joined_into == "metrics":
            metrics = list(analysis.metrics())
            for suffixes in ([BEFORE_NORM], [WITHOUT_FAR], ["_low", "_high"]):
                of_states = [metric for metric in metrics if metric.is_of_states]
                metrics += (metric.with_suffix(end) for metric in of_states for end in suffixes)
            tables[name] = {metric.name: metric for metric in metrics}
    return tables


@cache
def known_metrics() -> dict[str, Metric]:
    return {name: metric for table in metrics_by_table().values() for name, metric in table.items()}


def table_with(metric: str) -> str:
    return next(table for table, metrics in metrics_by_table().items() if metric in metrics)
