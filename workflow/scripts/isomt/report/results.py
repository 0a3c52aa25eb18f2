"""What a table or a figure is given."""

from functools import cached_property

import pandas as pd

from isomt.inference.compared import Compared
from isomt.inference.comparisons import View
from isomt.inference.scores import SERIES_KEYS
from isomt.report.labels import labelled
from isomt.storage.columns import POOLED

_MOST_GROUPS_NAMED = 4


def evaluated_on(view: View) -> str:
    """A sentence for a caption, which tells it from that of the same kind for other models."""
    names = (labelled(evaluated.experiment, view.labels) for evaluated in view.evaluated)
    sets = dict.fromkeys(
        f"the {evaluated.split} set of {view.corpus_labels.get(evaluated.dev, evaluated.dev)}"
        for evaluated in view.evaluated
    )
    groups = f" ({', '.join(view.groups)})" if len(view.groups) <= _MOST_GROUPS_NAMED else ""
    return f"Models: {'; '.join(names)}{groups}. Evaluated on {' and '.join(sets)}."


class Results(Compared):
    def curve(self, name: str) -> pd.DataFrame:
        frame = self.rows("trajectory" if name == "updates" else "curves")
        return frame.loc[frame["curve"] == name, [*SERIES_KEYS, "x", "metric", "value"]]

    @property
    def history(self) -> pd.DataFrame:
        keys = [key for key in SERIES_KEYS if key != "side"]
        return self.rows("history")[[*keys, "updates", "metric", "value"]]

    @cached_property
    def selections(self) -> pd.DataFrame:
        """Each trained model's `name`, its chosen `updates` and `epoch`, and its `last` update."""
        if not self.has("history"):
            return pd.DataFrame()
        rows = self.rows("history")
        rows = rows.assign(last=rows.groupby("file")["updates"].transform("max"))
        chosen = rows[(rows["selected"] == "True") & (rows["pair"] != POOLED)]
        chosen = chosen.drop_duplicates("file").astype({"epoch": int})
        return chosen.assign(
            name=chosen["model"].mask(chosen["model"] == "bi", "bi " + chosen["pair"])
        )

    def evaluation_size(self, experiment: str, pair: str) -> int | None:
        evaluated = next(shown for shown in self.view.evaluated if shown.experiment == experiment)
        wanted = {"corpus": evaluated.dev, "pair": pair, "split": evaluated.split}
        return next((size["pairs"] for size in self.sizes if wanted.items() <= size.items()), None)

    @property
    def evaluated_on(self) -> str:
        return evaluated_on(self.view)
