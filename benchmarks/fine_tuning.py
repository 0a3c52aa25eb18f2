"""Target tokens a second and the first losses, ours beside a plain transformers loop.

    OMP_NUM_THREADS=1 PYTHONPATH=workflow/scripts:tests \\
        cache/envs/by-name/transformers/bin/python benchmarks/fine_tuning.py

Both train all weights on the same batches, in float32 and without dropout, so their losses compare.
"""

import math
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from isomt.corpus.preparing.binaries import gather_text
from isomt.storage.bitext import write_pairs
from isomt.translation.fast_cpu import tuned_for_training
from isomt.translation.hub_models.training.trainable import HubTrainable
from isomt.translation.model_folder import ModelFolder
from isomt.translation.training.attempt import Attempt, Machine
from isomt.translation.training.settings import Schedule, Start, Training
from isomt.translation.training.team import Team
from processes import timed
from support.hub import CHAT_MODEL, german, hub
from support.plain_loop import PlainLoop
from synthetic_text import captions

PAIRS, UPDATES = captions("train", "de")[:500], 4  # the first update is not timed


def compare(name: str, folder: Path) -> None:
    training = Training(
        **{"lr": 1e-4, "warmup_updates": 2, "clip_norm": 1, "dropout": 0, "label_smoothing": 0},
        **{"batch_tokens": 500, "update_tokens": 500, "temperature": 1, "seed": 1},
        validation=Schedule(None, None, 1),
        tokenizers={"en-de": "13a"},
        start=Start("huggingface", directions=[german()]),
    )
    start, machine = hub(name), Machine("cpu", 1, "fp32", math.inf)
    texts = [folder / "text"]
    attempt = Attempt("", ModelFolder(folder), texts, None, training, machine, start_files=[start])
    ours = HubTrainable(attempt, Team())
    model = ours.translator.auto_class.from_pretrained(start, dtype="float32").eval()
    plain, rows = PlainLoop(model, start, training), []
    for updates, step in enumerate(list(ours.begin_epoch(1))[:UPDATES]):
        tokens, pairs = ours.sizes(step)[0], [PAIRS[row] for row in np.concatenate(step)]
        their_loss, their_time = timed(partial(plain.update, pairs))
        outcome, our_time = timed(partial(ours.update, step, tokens, updates))
        rows.append((tokens, their_time, our_time, abs(float(outcome[0]) / tokens - their_loss)))
    tokens, their_time, our_time, _ = np.sum(rows[1:], axis=0)
    rates = f"plain {tokens / their_time:,.0f}\tisomt {tokens / our_time:,.0f}"
    losses = f"losses within {max(row[-1] for row in rows):.0e}"
    print(f"fine-tuning {name}\t{rates}\t{their_time / our_time:.2f} times\t{losses}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, tuned_for_training():
        folder = Path(scratch)
        write_pairs(folder / "pairs", PAIRS)
        gather_text("en-de", folder / "pairs", folder / "pairs", [], folder / "text", 1)
        for name in ("google/flan-t5-small", CHAT_MODEL):
            compare(name, folder)
