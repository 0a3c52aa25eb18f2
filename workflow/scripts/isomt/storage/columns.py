"""The columns of metrics.tsv and curves.tsv, and the labels that every stage knows."""

POOLED = "all"
MAIN = "main"
START = "start"  # the variant and the system of the model that a training starts from
WITHOUT_FAR = "_without_far"  # after a metric's name, where a few rows lie far from the rest
BEFORE_NORM = "_before_norm"  # after a name, for the last layer before a final norm
SYSTEM_COLUMNS = ("experiment", "variant", "group", "system", "seed", "dev", "split")
KEY_COLUMNS = (*SYSTEM_COLUMNS, "pair", "side", "layer", "metric")
METRIC_COLUMNS = (*KEY_COLUMNS, "is_final_layer", "value", "n", "dim")
CURVE_COLUMNS = (*SYSTEM_COLUMNS, "pair", "side", "curve", "x", "metric", "value")

# The values of SYSTEM_COLUMNS, which say whose scores a job writes.
SystemLabels = dict[str, str | int]

# Between a bi and a multi vocabulary: the paper's lowest overlap, and our reading of "similar".
LEAST_OVERLAP = 0.93
SIMILAR_TOKEN_COUNTS = 0.1
