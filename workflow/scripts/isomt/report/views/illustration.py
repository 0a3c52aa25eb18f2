"""The paper's Figure 2."""

import numpy as np
import pandas as pd

from isomt.geometry.scores import intrinsic_dimension, isoscore
from isomt.report import panels, style
from isomt.report.results import Results
from isomt.report.views import Added, Needs, figure


@figure(
    "illustration", reads=[], needs=Needs.NOTHING, added=Added.NEVER, title="What IsoScore measures"
)
def illustration(results: Results) -> panels.Drawing:
    """Two made-up clouds and their principal axes. IsoScore tells them apart, and ID does not."""
    noise = np.random.RandomState(0).standard_normal((400, 2))
    turn = np.array([[np.cos(0.6), np.sin(0.6)], [-np.sin(0.6), np.cos(0.6)]])
    clouds = {"even": noise * [1, 0.9] @ turn, "uneven": noise * [1.3, 0.4] @ turn}
    data = pd.concat(
        pd.DataFrame(points, columns=["x", "y"]).assign(
            cloud=name, isoscore=isoscore(points), id=intrinsic_dimension(points)
        )
        for name, points in clouds.items()
    ).reset_index(drop=True)
    figure = style.new_figure(style.ONE_COLUMN, 1.65)
    for axes, points in zip(figure.subplots(1, 2, sharey=True), clouds.values(), strict=True):
        axes.scatter(*points.T, s=2, color=style.GREY, alpha=0.6, linewidth=0)
        variances, directions = np.linalg.eigh(np.cov(points.T))
        for tip in (2 * np.sqrt(variances) * directions).T:
            axes.annotate(
                "", tip, (0, 0), arrowprops={"arrowstyle": "->", "color": "black", "lw": 1}
            )
        title = f"IsoScore {isoscore(points):.2f}\nID {intrinsic_dimension(points):.1f}"
        axes.set(title=title, aspect="equal", xlim=(-4, 4), ylim=(-4, 4), xlabel="x")
    figure.axes[0].set_ylabel("y")
    return panels.Drawing(figure, data)
