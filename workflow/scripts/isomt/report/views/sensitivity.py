"""How far the paper's scores depend on the number of sentences and on ID's threshold."""

from isomt.inference.scores import DEBIASED
from isomt.report import panels
from isomt.report.results import Results
from isomt.report.views import figure


@figure("sample_size", reads=["curves"], title="How the score depends on the number of sentences")
def sample_size(results: Results) -> panels.Drawing:
    """The last decoder layer's IsoScore on samples of the sentences.

    The plain score grows with their number; the debiased one should not.
    """
    data = results.curve("sentences").query("side == 'decoder' and metric != 'id'")
    data = data.assign(estimator=data["metric"].map({"isoscore": "plain", DEBIASED: "debiased"}))
    data = panels.titled(data, "setting", "group", "estimator")
    return panels.lines(data, "x", ("sentences", "IsoScore"), columns=2, log="x")


@figure("thresholds", reads=["curves"], title="How intrinsic dimension depends on its threshold")
def thresholds(results: Results) -> panels.Drawing:
    """Intrinsic dimension of the last layer against its threshold. The paper's is 0.05."""
    data = panels.titled(results.curve("threshold"), "setting", "group", "side")
    return panels.lines(data, "x", ("threshold", "ID"), columns=2, log="x")
