import numpy as np
import pytest

from isomt.geometry.similarity import measure_similarity
from isomt.storage.bitext import write_pairs
from isomt.storage.features import save_features
from isomt.storage.files import read_tsv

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
    own = [
        features(tmp_path / "ru.npz", STATES, rows),
        features(
            tmp_path / "zh.npz",
            np.where(sources[:, None, None] < 100, 2 * STATES[::-1], NOISE),
            sources,
        ),
    ]
    next_seed = [features(tmp_path / "next.npz", NOISE, rows), own[1]]
    write_pairs(tmp_path / "part", [("none of", "these rows")])
    measure_similarity(
        ["en-ru", "en-zh"], own, [], next_seed, [], [tmp_path / "part"], {}, tmp_path / "out"
    )
    found = {
        (row["pair"], row["metric"]): (float(row["value"]), int(row["n"]))
        for row in read_tsv(tmp_path / "out")
    }
    assert found["en-ru", "cka_seeds"] == pytest.approx((0, 60), abs=0.1)
    assert found["en-zh", "cka_seeds"] == pytest.approx((1, 60))
    assert found.get(("en-zh", "cka_languages")) == (
        pytest.approx((1, 40)) if shared == 40 else None
    )
    assert ("too few for cka_languages" in capsys.readouterr().err) == (shared == 3)
