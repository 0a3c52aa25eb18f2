"""The hub's real client, against a loopback server that answers as the hub does."""

import hashlib
import json

import pytest

from isomt.downloads.cache import forget_incomplete
from isomt.downloads.hub import download_hub_model
from isomt.downloads.probing import hub_fault
from isomt.errors import IsomtError
from isomt.report.provenance import record_provenance
from isomt.storage.files import read_json
from support.server import serving

COMMIT = hashlib.sha1(b"commit").hexdigest()
SHARDS = [f"model-0000{number}-of-00002.safetensors" for number in (1, 2)]
FILES = {
    "config.json": b"{}",
    "model.safetensors.index.json": json.dumps({"weight_map": dict(enumerate(SHARDS))}).encode(),
    **dict.fromkeys(SHARDS, b"weights"),
}


@pytest.fixture
def hub(monkeypatch):
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    with serving() as server:
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        listing = {
            "id": "lab/big",
            "sha": COMMIT,
            "siblings": [{"rfilename": name} for name in FILES],
        }
        server.files = {
            f"/lab/big/resolve/{COMMIT}/{name}": content for name, content in FILES.items()
        }
        server.files["/api/models/lab/big"] = json.dumps(listing).encode()
        server.headers = {"X-Repo-Commit": COMMIT}
        yield server


def visible(folder):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*")}


def test_half_a_sharded_model_is_not_kept_as_whole(hub, tmp_path):
    second = hub.files.pop(f"/lab/big/resolve/{COMMIT}/{SHARDS[1]}")
    with pytest.raises(IsomtError, match="could not be downloaded"):
        download_hub_model("lab/big", tmp_path / "model")
    assert not (tmp_path / "model").exists()
    hub.files[f"/lab/big/resolve/{COMMIT}/{SHARDS[1]}"] = second
    download_hub_model("lab/big", tmp_path / "model")
    assert visible(tmp_path / "model") == FILES


@pytest.mark.parametrize("deleted", ["config.json", SHARDS[0]])
def test_a_deleted_file_is_fetched_again(hub, tmp_path, deleted):
    download_hub_model("lab/big", tmp_path / "model")
    (tmp_path / "model" / deleted).unlink()
    forget_incomplete([], tmp_path, [tmp_path / "model"])
    assert not (tmp_path / "model").exists()
    download_hub_model("lab/big", tmp_path / "model")
    assert visible(tmp_path / "model") == FILES


def test_a_revision_is_fetched_and_its_commit_recorded(hub, tmp_path):
    with pytest.raises(IsomtError, match="Check the model's `revision`"):
        download_hub_model("lab/big@v1.0", tmp_path / "model")
    hub.files["/api/models/lab/big/revision/v1.0"] = hub.files.pop("/api/models/lab/big")
    download_hub_model("lab/big@v1.0", tmp_path / "model")
    record_provenance([], [tmp_path / "model"], [], tmp_path / "provenance")
    assert list(read_json(tmp_path / "provenance")["model_commits"].values()) == [COMMIT]


def test_a_401_names_the_token(hub, tmp_path):
    hub.statuses, hub.files["/lab/big/resolve/main/config.json"] = [401, 401], b"{}"
    with pytest.raises(IsomtError, match="Set HF_TOKEN"):
        download_hub_model("lab/big", tmp_path / "model")
    assert "Set HF_TOKEN" in hub_fault("lab/big")
    assert hub_fault("lab/big") is None
