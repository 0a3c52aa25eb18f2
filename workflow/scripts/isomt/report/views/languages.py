"""Where a model's languages lie against one another."""

from itertools import cycle

from isomt.geometry.clouds import language_labels
from isomt.inference.scores import SERIES_KEYS
from isomt.report import panels, style
from isomt.report.results import Results
from isomt.report.views import Needs, figure


@figure(
    "projection",
    reads=["projection"],
    needs=Needs.SEVERAL_LANGUAGES,
    title="The sentences in two dimensions",
)
def projection(results: Results) -> panels.Drawing:
    """The last layer's sentences on their first two principal components, by language.

    Special and prompt tokens are left out. Each title gives the share of the variance that is
    shown. Where all pairs have one source, the encoder's points are named by their target.
    """
    rows = results.rows("projection").astype({"row": int, "y": float, "share": float})
    rows = rows[rows.groupby("file")["pair"].transform("nunique") > 1]
    is_first_seed = rows["seed"] == rows.groupby("setting")["seed"].transform("first")
    keys = ["setting", "group", "side"]
    data = rows.loc[
        is_first_seed & (rows["system"] == "multi"), [*keys, "pair", "row", "x", "y", "share"]
    ]
    if data.empty:
        return panels.notice("No multilingual model is left to show.", data)
    for (_, _, side), of_side in data.groupby(keys):
        pairs = list(of_side["pair"].unique())
        names = dict(zip(pairs, language_labels(pairs, side), strict=True))
        data.loc[of_side.index, "language"] = of_side["pair"].map(names)
    data = panels.titled(data.assign(shown=data["share"].map("{:.0%}".format)), *keys, "shown")
    colours = style.colours_of(list(data["language"].unique()))
    markers, keys_of_legend = dict(zip(colours, cycle("o^sDv"), strict=False)), {}
    for axes, of_panel in style.panel_grid(data, None, height=2.2):
        for language, points in of_panel.groupby("language", sort=False):
            look = {"color": colours[language], "marker": markers[language], "label": language}
            keys_of_legend[language] = axes.scatter(
                points["x"], points["y"], 7, lw=0, alpha=0.7, **look
            )
        axes.set(xticks=[], yticks=[])
        axes.set_aspect("equal", adjustable="datalim")
    style.add_legend(axes.figure, list(keys_of_legend.values()))
    return panels.Drawing(axes.figure, data.drop(columns=["panel", "shown"]))


@figure(
    "retrieval",
    reads=["geometry"],
    needs=Needs.SEVERAL_LANGUAGES,
    title="Finding translations by their states",
)
def retrieval(results: Results) -> panels.Drawing:
    """How often a sentence's nearest neighbour in another language is its translation.

    Each language is centred, and neighbours go by cosine. Special and prompt tokens count here.
    """
    rows = results.scores.curves("retrieval_accuracy")
    data = rows[[*SERIES_KEYS, "model", "layer", "norm", "n", "value"]]
    if data.empty:
        return panels.notice("No two languages share enough sentences.", data)
    data = panels.titled(data.assign(place=rows["experiment"]), "place", "group", "side")
    labels = ("layer (0: embeddings)", "retrieval accuracy")
    drawing = panels.lines(data.assign(pair="", system=""), "layer", labels, colour="model")
    return panels.Drawing(drawing.figure, data.drop(columns=["panel", "place"]))
