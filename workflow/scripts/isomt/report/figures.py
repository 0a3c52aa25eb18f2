"""One function a kind of figure. Its docstring is the caption in the report."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import seaborn as sns

from isomt.features import SIDES
from isomt.files import write_text
from isomt.geometry.scores import intrinsic_dimension, isoscore
from isomt.metrics import POOLED
from isomt.report import panels
from isomt.report.formats import as_tsv
from isomt.report.panels import Drawing, titled
from isomt.report.scores import Scores, in_view, read_table
from isomt.report.tables import DEBIASED, by_layer, control_gaps
from isomt.specs import View

_KEYS = ["setting", "group", "system", "seed", "pair", "side"]
_SMALLEST_SHOWN = 1e-4  # a final layer norm leaves one singular value at rounding error


def _curves(view: View, inputs: list[Path], curve: str) -> pd.DataFrame:
    frame = in_view(inputs, view)
    return frame.loc[frame["curve"] == curve, [*_KEYS, "x", "metric", "value"]]


def illustration(view: View, inputs: list[Path]) -> Drawing:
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
    grid = sns.relplot(
        data, x="x", y="y", col="cloud", s=9, alpha=0.6, color=panels.COLOURS[0], height=2.8
    )
    for axes, points in zip(grid.axes.flat, clouds.values(), strict=True):
        variances, directions = np.linalg.eigh(np.cov(points.T))
        for tip in (2 * np.sqrt(variances) * directions).T:
            axes.annotate(
                "", tip, (0, 0), arrowprops={"arrowstyle": "->", "color": "black", "lw": 1.5}
            )
        title = f"IsoScore {isoscore(points):.2f}, ID {intrinsic_dimension(points):.1f}"
        axes.set(title=title, aspect="equal", xlim=(-4, 4), ylim=(-4, 4))
    return Drawing(grid.figure, data)


def spectrum(view: View, inputs: list[Path]) -> Drawing:
    """Singular values of the last decoder layer's centred states, over the largest."""
    data = _curves(view, inputs, "spectrum").query(f"side == 'decoder' and pair != {POOLED!r}")
    shown = titled(data[data["value"] > _SMALLEST_SHOWN], "setting", "group", "pair")
    labels = ("rank", "singular value / largest")
    drawing = panels.lines(shown, "x", labels, colour="system", dash=None, log="y")
    return Drawing(drawing.figure, data)


def _differences(scores: Scores, series: dict[str, Callable[..., float]]) -> pd.DataFrame:
    rows = [
        {**vars(cell), "series": name, "value": difference(cell)}
        for cells in scores.runs()
        for cell in cells
        for name, difference in series.items()
    ]
    data = pd.DataFrame(rows).dropna(subset="value")
    return titled(data.assign(label=data["group"] + ": " + data["pair"]), "setting")


def gaps(view: View, inputs: list[Path]) -> Drawing:
    """The IsoScore that the multilingual encoder gains, and that its decoder loses."""
    scores = Scores(inputs, view)
    series: dict[str, Callable[..., float]] = {
        "encoder: multi - bi": lambda cell: -scores.gap(cell, "encoder", "isoscore").value,
        "decoder: bi - multi": lambda cell: scores.gap(cell, "decoder", "isoscore").value,
    }
    return panels.bars(_differences(scores, series), "difference in IsoScore")


def separation(view: View, inputs: list[Path]) -> Drawing:
    """One pair's IsoScore minus that of all pairs pooled, in the multilingual model.

    It is large where the languages lie apart.
    """
    scores = Scores(inputs, view)

    def on(side: str) -> Callable[..., float]:
        return lambda cell: (
            (
                scores.get(cell, "multi", side, "isoscore")
                - scores.get(cell.pooled, "multi", side, "isoscore")
            ).value
        )

    data = _differences(scores, {side: on(side) for side in SIDES})
    return panels.bars(data, "IsoScore of the pair - pooled")


def layers(view: View, inputs: list[Path]) -> Drawing:
    """IsoScore through the multilingual decoder, by pair and pooled. Layer 0 is the embeddings."""
    frame = Scores(inputs, view).frame.query(
        "system == 'multi' and side == 'decoder' and metric == 'isoscore'"
    )
    data = titled(frame[[*_KEYS, "layer", "value"]], "setting", "group")
    return panels.lines(data, "layer", ("decoder layer", "IsoScore"), dash=None, share_y=True)


def sample_size(view: View, inputs: list[Path]) -> Drawing:
    """The last decoder layer's IsoScore on samples of the sentences.

    The plain score grows with their number; the debiased one should not.
    """
    data = _curves(view, inputs, "sentences").query("side == 'decoder' and metric != 'id'")
    data = data.assign(estimator=data["metric"].map({"isoscore": "plain", DEBIASED: "debiased"}))
    data = titled(data, "setting", "group", "estimator")
    return panels.lines(data, "x", ("sentences", "IsoScore"), columns=2, log="x", share_y=True)


def thresholds(view: View, inputs: list[Path]) -> Drawing:
    """Intrinsic dimension of the last layer against its threshold. The paper's is 0.05."""
    data = titled(_curves(view, inputs, "threshold"), "setting", "group", "side")
    return panels.lines(data, "x", ("threshold", "ID"), columns=2, log="x", share_y=True)


def explanation(view: View, inputs: list[Path]) -> Drawing:
    """The multilingual model's pooled states by layer.

    Their IsoScore with one suspected cause removed at a time, and how plainly they show language
    and length.
    """
    isoscores = {
        DEBIASED: "pooled",
        "isoscore_centred": "each language centred",
        "isoscore_content": "without tag and EOS",
        "isoscore_without_top": "without top 3 directions",
    }
    shares = {
        "between_language_share": "variance between languages",
        "probe_accuracy": "probe accuracy",
        "subspace_overlap": "subspace overlap",
        "length_r2": "first component from length",
    }
    frame = Scores(inputs, view).frame.query(f"pair == {POOLED!r}")
    data = frame.loc[
        frame["metric"].isin([*isoscores, *shares]), [*_KEYS, "layer", "metric", "value"]
    ]
    data["measure"] = data["metric"].map(isoscores | shares)
    data["axis"] = data["side"] + np.where(data["metric"].isin(shares), " shares", " IsoScore")
    place = data.groupby(["setting", "group", "side"], sort=False).ngroup()
    data = data.iloc[np.lexsort((data["metric"].map([*isoscores, *shares].index), place))]
    data = titled(data, "setting", "group", "axis")
    return panels.lines(data, "layer", ("layer", ""), colour="measure", dash=None, columns=4)


def _learning_panels(history: pd.DataFrame, metrics: dict[str, str], *keys: str) -> Drawing:
    data = history[history["metric"].isin(metrics)]
    data = titled(data.assign(measure=data["metric"].map(metrics)), *keys, "measure")
    return panels.lines(data, "updates", ("updates", ""), columns=2)


def learning(view: View, inputs: list[Path]) -> Drawing:
    """Validation loss (nats a token, so not comparable between vocabularies) and BLEU."""
    history = in_view(inputs, view)[[*_KEYS[:-1], "updates", "metric", "value"]]
    return _learning_panels(history, {"loss": "loss", "bleu": "BLEU"}, "setting", "group")


def controls(view: View, inputs: list[Path]) -> Drawing:
    """The gap left under each control, with its 95% interval. The dotted line is the main gap."""
    data = titled(control_gaps(Scores(inputs, view)), "experiment", "group", "side")
    return panels.intervals(data, "gap", "variant", "debiased IsoScore, bi - multi")


def trajectory(view: View, inputs: list[Path]) -> Drawing:
    """Debiased IsoScore of the last layer through training."""
    data = _curves(view, inputs, "updates").query(f"metric == {DEBIASED!r}")
    data = titled(data, "setting", "group", "side")
    return panels.lines(data, "x", ("updates", "debiased IsoScore"), columns=2, log="x")


def models(view: View, inputs: list[Path]) -> Drawing:
    """Dimensions in use (the debiased participation ratio) at each layer of the imported models."""
    keys = ["experiment", "group", "model", "pair", "side", "layer", "n", "dim"]
    data = by_layer(Scores(inputs, view)).rename(columns={"participation_ratio_debiased": "value"})
    data = data[[*keys, "value"]].assign(width="d = " + data["dim"].astype(str))
    data = titled(data, "model", "group", "width", *["experiment"] * (len(view.evaluations) > 1))
    return panels.lines(data, "layer", ("layer", "participation ratio"), dash="side", share_y=True)


KINDS: dict[str, Callable[[View, list[Path]], Drawing]] = {
    draw.__name__: draw
    for draw in (
        *(illustration, spectrum, gaps, separation, layers),
        *(sample_size, thresholds, explanation, learning, controls, trajectory, models),
    )
}


def draw_figure(view: View, inputs: list[Path], png: Path, pdf: Path, tsv: Path) -> None:
    """Draw one figure, and write the data behind it."""
    drawing = KINDS[view.kind](view, inputs)
    drawing.save(png)
    drawing.save(pdf)
    write_text(tsv, as_tsv(drawing.data.rename(columns={"setting": "experiment"})))


def draw_learning_curve(history: Path, output: Path) -> None:
    """Draw one model's history."""
    metrics = {
        "train_loss": "training loss",
        "loss": "validation loss",
        "bleu": "BLEU",
        "chrf": "chrF",
    }
    _learning_panels(read_table(history), metrics).save(output)
