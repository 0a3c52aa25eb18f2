"""How alike two models lay out the same sentences."""

from isomt.geometry.cka import debiased_cka
from isomt.geometry.clouds import TwoModels
from isomt.geometry.intervals import units_of
from isomt.geometry.metrics import metric


@metric("cka", reads=TwoModels)
def cka(models: TwoModels) -> float:
    first, second = models.first, models.second
    return debiased_cka(first.points, second.points, units_of(first.sentences))


@metric("cka_content", reads=TwoModels)
def cka_content(models: TwoModels) -> float:
    first, second = models.first, models.second
    return debiased_cka(first.content, second.content, units_of(first.sentences))
