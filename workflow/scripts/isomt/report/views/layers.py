"""The paper's Figure 6."""

from isomt.report import panels
from isomt.report.results import Results
from isomt.report.views import Added, figure


@figure("layers", reads=["geometry"], added=Added.WITHOUT_LIST)
def layers(results: Results) -> panels.Drawing:
    """IsoScore through the multilingual decoder, by pair and pooled. Layer 0 is the embeddings."""
    rows = results.scores.by_layer("isoscore").query("system == 'multi' and side == 'decoder'")
    data = panels.titled(rows, "setting", "group")
    return panels.lines(data, "layer", ("decoder layer", "IsoScore"), dash=None, share_y=True)
