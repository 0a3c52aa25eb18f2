"""The paper's Figure 3."""

from isomt.report import panels
from isomt.report.results import Results
from isomt.report.views import Added, figure
from isomt.storage.columns import POOLED

_SMALLEST_SHOWN = 1e-4  # a final layer norm leaves one singular value at rounding error


@figure(
    "spectrum", reads=["curves"], added=Added.WITHOUT_LIST, title="The decoder's singular values"
)
def spectrum(results: Results) -> panels.Drawing:
    """Singular values of the last decoder layer's centred states, over the largest."""
    data = results.curve("spectrum").query(f"side == 'decoder' and pair != {POOLED!r}")
    shown = panels.titled(data[data["value"] > _SMALLEST_SHOWN], "setting", "group", "pair")
    labels = ("rank", "singular value / largest")
    drawing = panels.lines(shown, "x", labels, log="y")
    return panels.Drawing(drawing.figure, data)
