"""A stored file that has changed, and a disk that is full."""

import errno
from functools import partial

import numpy as np
import pytest

from isomt.errors import IsomtError
from isomt.jobs.job import Job
from isomt.jobs.running import require_sound_inputs
from isomt.storage import bitext
from isomt.storage.features import Features, save_features
from isomt.storage.files import whole_file, write_text
from isomt.storage.store import build_once
from isomt.translation.model_folder import ModelFolder


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


def writing(text):
    return partial(write_text, text=text)


@pytest.fixture
def entry(tmp_path):
    build_once(tmp_path / "entry", tmp_path / "copy", writing("pieces"))
    return tmp_path / "entry"


def test_a_cheap_result_is_made_again(entry, tmp_path):
    flip_a_bit(entry / "result")
    build_once(entry, tmp_path / "copy", writing("pieces"))
    assert (tmp_path / "copy").read_text() == (entry / "result").read_text() == "pieces"


@pytest.mark.parametrize(("text", "is_cheap"), [("other pieces", True), ("pieces", False)])
def test_a_result_that_is_dear_or_comes_out_otherwise_is_named(entry, tmp_path, text, is_cheap):
    flip_a_bit(entry / "result")
    with pytest.raises(IsomtError, match=r"entry/result is cut off or damaged\. Restore .* delete"):
        build_once(entry, tmp_path / "new", writing(text), is_cheap)
    assert not (tmp_path / "new").exists()


def test_no_job_reads_a_damaged_copy(entry, tmp_path):
    job = Job("reader", {}, inputs=[str(tmp_path / "copy")], study=str(tmp_path))
    require_sound_inputs(job)
    flip_a_bit(tmp_path / "copy")
    with pytest.raises(IsomtError, match=r"copy is cut off or damaged\. It has been removed"):
        require_sound_inputs(job)
    assert not (tmp_path / "copy").exists()


def test_damaged_features_text_and_summaries_are_named(tmp_path):
    save_features(tmp_path / "en-ru.npz", {"decoder": np.ones((99, 2, 8))})
    bitext.write_pairs(tmp_path / "train.zst", [(str(row), "text") for row in range(999)])
    for name in ("en-ru.npz", "train.zst"):
        flip_a_bit(tmp_path / name)
    (tmp_path / "finished.json").write_text('{"format_version": 1, "upd')
    for read, message in {
        lambda: Features(tmp_path / "en-ru.npz")["decoder"]: r"en-ru\.npz is .* Delete it",
        lambda: list(bitext.read_pairs(tmp_path / "train.zst")): r"train\.zst is .* Delete it",
        lambda: ModelFolder(tmp_path).finished: r"finished\.json is .* to train that model again",
    }.items():
        with pytest.raises(IsomtError, match=message):
            read()


def test_a_full_disk_is_named_with_the_file_even_behind_a_librarys_error(tmp_path):
    with (
        pytest.raises(IsomtError, match=r"weights\.pt cannot be written: the disk is full"),
        whole_file(tmp_path / "weights.pt"),
    ):
        try:
            raise OSError(errno.EDQUOT, "Disk quota exceeded")
        except OSError:
            raise RuntimeError("unexpected pos 64 vs 0") from None
    assert not list(tmp_path.iterdir())
