"""An intervention's offsets are fitted on some rows of an evaluation set, and tried on others."""

FITTED_ROWS, SCORED_ROWS = slice(0, None, 2), slice(1, None, 2)
