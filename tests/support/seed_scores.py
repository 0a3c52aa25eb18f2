"""A made-up metrics.tsv whose gaps are known for each seed."""

from itertools import product

import pandas as pd

from isomt.storage.columns import METRIC_COLUMNS
from isomt.storage.frames import as_tsv

DECODER_GAPS = {9: 0.02, 10: 0.03, 11: 0.05, 12: 0.07}
ENCODER_GAPS = {9: -0.004, 10: 0.002, 11: -0.002, 12: 0.006}
BI_MINUS_MULTI = {"of": {"system": "bi"}, "minus": {"system": "multi"}}
_OF_MULTI = {"en-de": 0.3, "en-cs": 0.4, "all": 0.1}


def metrics_rows(seeds):
    rows = []
    for seed, system, split, pair in product(seeds, ("bi", "multi"), ("dev", "test"), _OF_MULTI):
        if (system, pair) == ("bi", "all"):
            continue
        labels = {"experiment": "full", "variant": "main", "group": "de-cs", "system": system}
        labels |= {"seed": seed, "dev": "captions", "split": split, "pair": pair}
        level = _OF_MULTI[pair] + 0.01 * (split == "dev")
        rows.append(labels | {"metric": "bleu", "value": 100 * level})
        for side, layer in product(("encoder", "decoder"), (0, 1)):
            gap = (DECODER_GAPS if side == "decoder" else ENCODER_GAPS)[seed] * (system == "bi")
            rows.append(
                labels
                | {"side": side, "layer": layer, "metric": "isoscore_debiased"}
                | {"is_final_layer": layer == 1, "value": level + gap + 0.5 * (layer == 0)}
            )
    return pd.DataFrame(rows).assign(n=1000, dim=128)[list(METRIC_COLUMNS)]


def saved(rows, path):
    path.write_text(as_tsv(rows))
    return path
