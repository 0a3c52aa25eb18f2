"""The paper's scores at one number of sentences, so that evaluation sets compare."""

from isomt.geometry.clouds import SentenceMeans
from isomt.geometry.metrics import OfSample, metric


def _matched(cloud: SentenceMeans, score: str) -> OfSample | None:
    if cloud.matched_size is None:
        return None
    return OfSample(cloud.at_matched_size[score], cloud.matched_size)


@metric(
    "isoscore_matched",
    reads=SentenceMeans,
    header="iso@N",
    words="plain IsoScore at a matched size",
    noise_of="isoscore_debiased",
)
def isoscore_matched(cloud: SentenceMeans) -> OfSample | None:
    return _matched(cloud, "isoscore")


@metric(
    "id_matched",
    reads=SentenceMeans,
    header="ID@N",
    words="intrinsic dimension at a matched size",
    noise_of="id",
)
def id_matched(cloud: SentenceMeans) -> OfSample | None:
    return _matched(cloud, "id")
