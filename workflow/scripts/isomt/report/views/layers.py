"""The paper's Figure 6."""

from isomt.report import panels
from isomt.report.results import Results
from isomt.report.views import Added, figure


@figure(
    "layers",
    reads=["geometry"],
    added=Added.WITHOUT_LIST,
    title="Isotropy through the decoder's layers",
)
def layers(results: Results) -> panels.Drawing:
    """Plain IsoScore through the decoders, by pair, and with multi's pairs pooled.

    Layer 0 is the embeddings. The verdicts about layers start at layer 1. Where a model ends in a
    norm, its curve is before that, and 'norm' is the last layer after it.
    """
    rows = results.scores.by_layer("isoscore").query("side == 'decoder'")
    data = panels.titled(rows, "setting", "group")
    return panels.lines(data, "layer", ("decoder layer (0: embeddings)", "IsoScore"))
