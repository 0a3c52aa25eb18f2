"""The tables and figures that the config no longer asks for."""

from pathlib import Path

from isomt.jobs.receipts import Receipts
from isomt.study.plan.plan import Plan

_PLACES = ("*.tsv", "tables/*", "figures/*", "audit/*.tsv", "provenance/*.tsv")


def remove_leftovers(plan: Plan) -> None:
    """Only what a job made, and nobody has edited since."""
    receipts, planned = Receipts(Path(plan.layout.root)), set(map(Path, plan.targets.everything))
    for path in {path for place in _PLACES for path in receipts.study.glob(place)} - planned:
        if receipts.is_as_made(path):
            path.unlink()
            receipts.withdraw([receipts.name_of(path)])
