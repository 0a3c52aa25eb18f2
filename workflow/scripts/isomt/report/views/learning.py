"""Quality and geometry through training."""

import pandas as pd

from isomt.inference.scores import DEBIASED
from isomt.report import panels
from isomt.report.results import Results
from isomt.report.views import Needs, figure


def learning_panels(history: pd.DataFrame, measures: dict[str, str], *keys: str) -> panels.Drawing:
    data = history[history["metric"].isin(measures)]
    data = panels.titled(data.assign(measure=data["metric"].map(measures)), *keys, "measure")
    return panels.lines(data, "updates", ("updates", "measure"), columns=2)


@figure("learning", reads=["history"], needs=Needs.TRAINING, title="Learning curves")
def learning(results: Results) -> panels.Drawing:
    """Validation loss (nats a token, so not comparable between vocabularies) and BLEU."""
    return learning_panels(results.history, {"loss": "loss", "bleu": "BLEU"}, "setting", "group")


@figure(
    "trajectory", reads=["trajectory"], needs=Needs.TRAJECTORY, title="Isotropy through training"
)
def trajectory(results: Results) -> panels.Drawing:
    """Debiased IsoScore of the last layer through training."""
    data = results.curve("updates").query(f"metric == {DEBIASED!r}")
    data = panels.titled(data, "setting", "group", "side")
    return panels.lines(data, "x", ("updates", "debiased IsoScore"), columns=2, log="x")
