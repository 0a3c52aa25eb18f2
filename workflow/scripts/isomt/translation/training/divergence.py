"""Telling a training that has blown up from one that is merely slow.

The yardstick is the loss of guessing uniformly, or the first update's if that is higher, as it is
for wide models with tied embeddings. Only the training loss counts, since overfitting can take the
validation loss anywhere.
"""

import math

from isomt.specs import Json
from isomt.translation.training.selection import best_scores

# Multiples of the yardstick. On the way a spike may pass, and at the end it has not.
ON_THE_WAY, AT_THE_END = 2.0, 1.2
REMEDY = "Lower the recipe's `lr`, raise `warmup_updates`, or set `clip_norm`."


class Diverged(Exception):
    """The message says how that shows."""


def sign_of_divergence(
    loss: float, vocabulary_size: int, first_loss: float | None, most: float
) -> str | None:
    guessing = math.log(vocabulary_size)
    if loss <= most * max(guessing, first_loss or 0):
        return None
    return f"its loss is {loss:.1f} nats a token, where guessing gives {guessing:.1f}"


def sign_in_summary(summary: Json, vocabulary_size: int) -> str | None:
    """A training that was not watched for it is judged by its best validation."""
    if "diverged" in summary or not summary["updates"]:
        return summary.get("diverged")
    best = best_scores(summary["history"]).get("loss", math.inf)
    return sign_of_divergence(best, vocabulary_size, None, ON_THE_WAY)
