import numpy as np
import pytest

from isomt.analyses.score_tables import Identity, ScoreTable
from isomt.analyses.similarity import measure_similarity
from isomt.geometry.documents import UnitFiles
from isomt.storage.bitext import write_pairs
from isomt.storage.features import save_features
from support.scores import labels_of

STATES, NOISE = np.random.default_rng(0).standard_normal((2, 60, 2, 8))


def features(path, states, sources):
    arrays = {"decoder": states, "decoder_content": states, "decoder_tokens": np.ones(len(states))}
    save_features(
        path, arrays | {"source_id": sources, "target_id": sources + hash(path.name) % 10**9}
    )
    return path


@pytest.mark.parametrize("shared", [40, 3])
def test_languages_meet_on_their_shared_sentences_and_seeds_on_all(tmp_path, capsys, shared):
    rows = np.arange(60)
    sources = np.where(rows < shared, rows, rows + 100)[::-1]
    of_model = [
        features(tmp_path / "ru.npz", STATES, rows),
        features(
            tmp_path / "zh.npz",
            np.where(sources[:, None, None] < 100, 2 * STATES[::-1], NOISE),
            sources,
        ),
    ]
    next_seed = [features(tmp_path / "next.npz", NOISE, rows), of_model[1]]
    write_pairs(tmp_path / "part", [("none of", "these rows")])
    identity, unit_files = Identity(labels_of("multi", 1)), UnitFiles([], [tmp_path / "part"])
    pairs, output = ["en-ru", "en-zh"], tmp_path / "out"
    measure_similarity(identity, pairs, of_model, [], next_seed, unit_files, output)
    found = {(row.pair, row.metric): (row.value, row.n) for row in ScoreTable.load(output).rows}
    assert found["en-ru", "cka_seeds"] == pytest.approx((0, 60), abs=0.1)
    assert found["en-zh", "cka_seeds"] == pytest.approx((1, 60))
    assert found.get(("en-zh", "cka_languages")) == (
        pytest.approx((1, 40)) if shared == 40 else None
    )
    assert ("too few for cka_languages" in capsys.readouterr().err) == (shared == 3)
