"""Which of a site's files may stand in for a download."""

import gzip
import hashlib

import pytest

from isomt.downloads.transfer import fetch
from isomt.errors import IsomtError
from isomt.storage.files import read_json
from support.server import serving

BODY, OTHER = gzip.compress(b"The right text\n"), gzip.compress(b"Another corpus\n")
SHA256 = hashlib.sha256(BODY).hexdigest()
NAME, PATH = "train [v1].gz", "/wmt/train%20%5Bv1%5D.gz"


@pytest.fixture
def fetch_beside(tmp_path):
    """Fetches from a site that holds these files. Returns the bytes, and the server's requests."""

    def fetch_beside(files, sha256=None):
        for name, content in files.items():
            (tmp_path / "site" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "site" / name).write_bytes(content)
        with serving() as server:
            server.files[PATH] = BODY
            fetch(server.url + PATH, tmp_path / "train.gz", sha256, [tmp_path / "site"])
        assert read_json(tmp_path / "train.gz.json")["sha256"] == SHA256
        return (tmp_path / "train.gz").read_bytes(), len(server.requests)

    return fetch_beside


@pytest.mark.parametrize(
    ("files", "sha256", "requests"),
    [
        ({NAME: OTHER, f"deep/down/{NAME}": BODY}, SHA256.upper(), 0),
        ({NAME: OTHER}, SHA256, 1),
        ({f"127.0.0.1/wmt/{NAME}": BODY}, None, 0),
        ({NAME: OTHER, f"wmt/{NAME}": OTHER}, None, 1),
    ],
    ids=["by digest", "another digest", "by address", "the name alone"],
)
def test_a_copy_needs_its_digest_or_its_address(fetch_beside, files, sha256, requests):
    assert fetch_beside(files, sha256) == (BODY, requests)


@pytest.mark.parametrize(("content", "fault"), [(BODY[:-6], "cut off"), (b"<html>", "a web page")])
def test_a_damaged_copy_is_named_and_not_kept(fetch_beside, tmp_path, content, fault):
    with pytest.raises(IsomtError, match=rf"site/127.0.0.1/wmt/train .* is {fault}"):
        fetch_beside({f"127.0.0.1/wmt/{NAME}": content})
    assert not (tmp_path / "train.gz").exists()
