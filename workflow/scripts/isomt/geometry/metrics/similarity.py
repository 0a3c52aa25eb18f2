"""How alike two models lay out the same sentences."""

from isomt.geometry.cka import debiased_cka
from isomt.geometry.clouds import TwoModels
from isomt.geometry.intervals import units_of
from isomt.geometry.metrics import metric


@metric("cka", reads=TwoModels)
def cka(models: TwoModels) -> float:
    return debiased_cka(models.own.points, models.other.points, units_of(models.own.sentences))
