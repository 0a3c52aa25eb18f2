import tracemalloc
from contextlib import ExitStack
from dataclasses import replace

import numpy as np
import pytest
from fairseq.data import data_utils

from isomt.corpus.preparing.binaries import _DatasetWriter
from isomt.translation.fairseq_models.training.batches import (
    Binaries,
    TrainingData,
)
from isomt.translation.fairseq_models.wiring import Wiring
from isomt.translation.training import batch_order
from isomt.translation.training.epochs import temperature_sizes
from support.training import TRAINING


def binaries_of(folder, rows):
    """Two pairs, of random sizes with a long tail; and those sizes."""
    random, sizes = np.random.RandomState(0), []
    counts = {"en-ru": rows * 4 // 5, "en-de": rows // 5}
    for pair, count in counts.items():
        sizes.append(1 + (random.pareto(2, (2, count)) * 9).astype(int).clip(0, 999))
        for language, side in zip(pair.split("-"), sizes[-1], strict=True):
            with ExitStack() as stack:
                writer = _DatasetWriter(folder / f"train.{pair}.{language}", 100, stack)
                writer.add([[5] * size for size in side])
                writer.finish()
    return [Binaries(folder, pair, count, "") for pair, count in counts.items()], np.hstack(sizes)


def all_at_once(sizes, first_pair_rows, training, epoch):
    """The order of version 1, which stored models resume in."""
    lengths = sizes.max(axis=0)
    rows = np.flatnonzero(lengths <= min(training.max_positions, training.batch_tokens))
    if training.temperature != 1:
        random = np.random.RandomState([training.seed, epoch])
        pairs = [rows[rows < first_pair_rows], rows[rows >= first_pair_rows]]
        wanted = temperature_sizes(
            np.array([len(of_pair) for of_pair in pairs]), training.temperature
        )
        shares = zip(pairs, wanted, strict=True)
        rows = np.concatenate([np.resize(random.permutation(of_pair), n) for of_pair, n in shares])
    rows = rows[np.random.RandomState(training.seed).permutation(len(rows))]
    for side in sizes[::-1]:
        rows = rows[np.argsort(side[rows], kind="stable")]
    options = {"max_tokens": training.batch_tokens, "required_batch_size_multiple": 8}
    batches = list(data_utils.batch_by_size(rows, None, num_tokens_vec=lengths[rows], **options))
    np.random.RandomState(training.seed + epoch).shuffle(batches)
    return [batch.tolist() for batch in batches]


@pytest.mark.parametrize("temperature", [1, 5])
@pytest.mark.parametrize("tokens", [30, 100, 400])
def test_chunks_leave_the_order_as_it_was(tmp_path, monkeypatch, temperature, tokens):
    monkeypatch.setattr(batch_order, "_ROWS_AT_ONCE", 257)
    binaries, sizes = binaries_of(tmp_path, 20_000)
    training = replace(TRAINING, temperature=temperature, batch_tokens=tokens, update_tokens=1200)
    data = TrainingData(binaries, training, Wiring())
    assert sum(data.too_long.values()) == (sizes.max(axis=0) > min(tokens, 256)).sum() > 0
    for epoch in (1, 2):
        ours = [batch.tolist() for step in data.steps(epoch) for batch in step]
        assert ours == all_at_once(sizes, binaries[0].rows, training, epoch)


@pytest.mark.parametrize("temperature", [1, 5])
def test_the_index_allocates_at_most_16_bytes_a_pair(tmp_path, monkeypatch, temperature):
    monkeypatch.setattr(batch_order, "_ROWS_AT_ONCE", 1000)
    monkeypatch.setattr("fairseq.data.indexed_dataset._warmup_mmap_file", lambda path: None)
    binaries, _ = binaries_of(tmp_path, 500_000)
    training = replace(TRAINING, temperature=temperature, batch_tokens=2000, update_tokens=2000)
    tracemalloc.start()
    TrainingData(binaries, training, Wiring()).steps(1)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak <= 16 * 500_000
