"""The further analyses, by layer."""

from isomt.report import panels
from isomt.report.results import Results
from isomt.report.views import Needs, figure


@figure("tokens", reads=["tokens"], needs=Needs.TOKENS)
def tokens(results: Results) -> panels.Drawing:
    """IsoScore of token states, where the other figures have sentence means."""
    data = panels.titled(results.scores.by_layer("isoscore_tokens"), "setting", "group", "side")
    return panels.lines(data, "layer", ("layer", "IsoScore of tokens"), columns=2, share_y=True)


@figure("similarity", reads=["similarity"], needs=Needs.SIMILARITY)
def similarity(results: Results) -> panels.Drawing:
    """Debiased linear CKA between the sentence means of bi and multi. 1 is the same layout."""
    data = panels.titled(results.scores.by_layer("cka"), "setting", "group", "side")
    return panels.lines(data, "layer", ("layer", "CKA"), dash=None, columns=2, share_y=True)
