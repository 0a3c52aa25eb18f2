"""The gap between bi and multi when both are as far along, by their bits per character."""

import math
from dataclasses import dataclass, replace

import numpy as np

from isomt.analyses.likelihood import BITS
from isomt.geometry.intervals import Score
from isomt.inference.compared import Compared
from isomt.inference.scores import Cell

_KEYS = ["setting", "group", "pair", "seed", "variant", "system", "side", "metric"]


@dataclass(frozen=True)
class Crossing:
    """Where the better model first reached the other's quality: between two of its snapshots."""

    system: str
    bits: float
    updates: tuple[int, int]
    share: float  # of the way from the first to the second, in bits


class EqualQuality:
    def __init__(self, models: Compared) -> None:
        self._scores, snapshots = models.scores, models.trajectories
        by_series = snapshots.sort_values("x").groupby(_KEYS) if len(snapshots) else []
        self._curves = {key: rows.set_index("x")["value"] for key, rows in by_series}

    def _key(self, cell: Cell, *series: str) -> tuple[str, ...]:
        return cell.setting, cell.group, cell.pair, cell.seed, cell.variant, *series

    def crossing(self, cell: Cell) -> Crossing | None:
        """None where no two snapshots enclose it."""
        reached = {
            system: self._scores.get(cell, system, "", BITS).value for system in ("bi", "multi")
        }
        better, target = min(reached, key=reached.__getitem__), max(reached.values())
        bits = self._curves.get(self._key(cell, better, "", BITS))
        if bits is None or (after := int(np.argmax(bits <= target))) == 0:
            return None
        first, second = bits.iloc[after - 1], bits.iloc[after]
        updates = int(bits.index[after - 1]), int(bits.index[after])
        return Crossing(better, target, updates, (first - target) / (first - second))

    def gap(self, cell: Cell, side: str, metric: str) -> Score:
        """bi minus multi. It borrows the sentences' noise from the selected checkpoints' gap."""
        crossing, selected = self.crossing(cell), self._scores.gap(cell, side, metric)
        if crossing is None or not selected.is_known:
            return Score(math.nan)
        curve = self._curves[self._key(cell, crossing.system, side, metric)]
        earlier = np.interp(crossing.share, (0, 1), curve.loc[list(crossing.updates)])
        change = earlier - self._scores.get(cell, crossing.system, side, metric).value
        return replace(
            selected, value=selected.value + change * (1 if crossing.system == "bi" else -1)
        )
