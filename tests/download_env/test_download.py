import gzip
import hashlib
import random

import pytest
import requests

from isomt.corpus.reading.parts import read_part
from isomt.downloads.connection import SILENT_HOSTS_VARIABLE
from isomt.downloads.transfer import fetch
from isomt.errors import IsomtError
from isomt.specs import Reading
from isomt.storage import bitext
from isomt.storage.files import read_json
from support.server import serving
from support.stand_ins import ted_archive, tgz, zipped
from support.text import EN, RU, clean_pairs

BODY = b"x" + random.Random(0).randbytes(400_000)
SHA256 = hashlib.sha256(BODY).hexdigest()
TED = [f"multitarget-ted/en-ru/raw/ted_train_en-ru.raw.{language}" for language in ("en", "ru")]


@pytest.fixture
def server():
    with serving() as server:
        server.files["/file"] = BODY
        yield server


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    asked = []
    monkeypatch.setattr("time.sleep", asked.append)
    return asked


def get(server, tmp_path, sha256=None, path="/file"):
    fetch(server.url + path, tmp_path / "file", sha256)
    return (tmp_path / "file").read_bytes()


def visible(folder):
    return sorted(path.name for path in folder.glob("[!.]*"))


def test_a_dropped_connection_resumes_and_the_digest_is_recorded(server, tmp_path):
    server.drops, server.statuses = [150_000, 150_000], [503]
    assert get(server, tmp_path) == BODY
    assert [asked for _, asked in server.requests] == [None, None, "bytes=131072-", "bytes=262144-"]
    assert read_json(tmp_path / "file.json")["sha256"] == SHA256
    assert get(server, tmp_path, SHA256) == BODY and len(server.requests) == 4


def test_a_broken_tls_connection_is_retried_and_a_bad_certificate_is_not(
    server, tmp_path, monkeypatch
):
    faults = ["[SSL: CERTIFICATE_VERIFY_FAILED]", "[SSL: BAD_RECORD_MAC]"]
    real_get = requests.Session.get

    def failing_get(*arguments, **options):
        if faults:
            raise requests.exceptions.SSLError(faults.pop(0))
        return real_get(*arguments, **options)

    monkeypatch.setattr(requests.Session, "get", failing_get)
    with pytest.raises(IsomtError, match="certificate is not trusted"):
        get(server, tmp_path)
    assert get(server, tmp_path) == BODY


def test_a_server_that_cannot_resume(server, tmp_path):
    server.drops, server.resumes = [150_000], False
    assert get(server, tmp_path, SHA256) == BODY


def test_data_that_is_served_as_a_page_arrives_whole(server, tmp_path):
    server.chunked = True
    assert get(server, tmp_path) == BODY


def test_giving_up_leaves_nothing_that_looks_whole_and_a_changed_file_starts_over(server, tmp_path):
    server.drops = [150_000] + [0] * 9
    with pytest.raises(IsomtError, match="could not be downloaded"):
        get(server, tmp_path)
    assert visible(tmp_path) == []
    server.drops, server.files["/file"] = [], BODY[::-1]
    assert get(server, tmp_path) == BODY[::-1]


@pytest.mark.parametrize(
    ("path", "sha256", "message"),
    [
        ("/gone", None, r"404 .*`enabled: false`"),
        ("/file", "0" * 64, f"has the SHA-256 {SHA256}"),
        ("/login", None, "a web page, not data"),
    ],
)
def test_bad_downloads_are_errors_at_once(server, tmp_path, path, sha256, message):
    server.files["/login"] = b"<!DOCTYPE html><title>Sign in</title>"
    with pytest.raises(IsomtError, match=message):
        get(server, tmp_path, sha256, path)
    assert visible(tmp_path) == [] and len(server.requests) == 1


def test_retry_after_is_honoured(server, tmp_path, pauses):
    server.statuses, server.retry_after = [429], 90
    assert get(server, tmp_path) == BODY and pauses == [90]


def test_an_outage_of_minutes_is_waited_out_once_for_each_host(
    server, tmp_path, pauses, monkeypatch
):
    monkeypatch.setenv(SILENT_HOSTS_VARIABLE, str(tmp_path / ".silent"))
    server.statuses = [503] * 99
    with pytest.raises(IsomtError, match=r"answered 503 .* Try again later"):
        get(server, tmp_path)
    assert sum(pauses) >= 5 * 60
    pauses.clear()
    with pytest.raises(IsomtError, match="answered 503"):
        get(server, tmp_path)
    assert sum(pauses) < 10


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tsv", b"<!-- moved -->\n<!DOCTYPE html><html>", "a web page"),
        ("a.tsv", b"\xef\xbb\xbf\r\n<HTML lang=en>", "a web page"),
        ("a.gz", b"<?xml version='1.0'?><Error><Code>AccessDenied", "a web page"),
        ("a.zip", b'{"error": "quota"}', "a message in JSON"),
        ("a.tsv", b"", "an empty file"),
        ("a.gz", gzip.compress(BODY)[:-9], "was not kept"),
        ("a.tgz", tgz({"a": "text" * 999})[:-9], "was not kept"),
        ("a.zip", zipped({"a": "text"}).replace(b"text", b"tent"), "was not kept"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_what_is_not_whole_data_is_never_kept(server, tmp_path, name, content, message):
    server.files["/file"] = content
    with pytest.raises(IsomtError, match=message):
        fetch(f"{server.url}/file", tmp_path / name)
    assert visible(tmp_path) == []


def test_text_that_opens_with_markup_is_data(server, tmp_path):
    server.files["/file"] = b"<b>Bold</b>\t<b>Fett</b>\n"
    assert get(server, tmp_path) == server.files["/file"]


def read_archive(tmp_path, members=TED):
    reading = Reading("files", [EN, RU], members=members)
    read_part(
        [tmp_path / "file"], reading, "TED", tmp_path / "out/part", tmp_path / "out/part.json"
    )
    return list(bitext.read_pairs(tmp_path / "out/part"))


def test_ted_from_a_server(server, tmp_path):
    server.files["/file"], server.drops = ted_archive(["ru", "de"]), [5000]
    get(server, tmp_path)
    assert read_archive(tmp_path) == clean_pairs("train", "ru", 300)


def test_a_tar_file_in_zstd(tmp_path):
    (tmp_path / "a.tar.zst").write_bytes(bitext.zstd.compress(gzip.decompress(ted_archive(["ru"]))))
    reading = Reading("files", [EN, RU], members=TED)
    read_part([tmp_path / "a.tar.zst"], reading, "TED", tmp_path / "part", tmp_path / "record")
    assert read_json(tmp_path / "record")["pairs"] == 300


@pytest.mark.parametrize("damaged_at", range(2000, 20_000, 3000))
def test_damage_inside_a_member_is_named(tmp_path, damaged_at):
    packed = ted_archive(["ru"], train=3000)
    (tmp_path / "file").write_bytes(packed[:damaged_at] + BODY[:500] + packed[damaged_at + 500 :])
    with pytest.raises(IsomtError, match="cut off or damaged"):
        read_archive(tmp_path)


@pytest.mark.parametrize("pack", [tgz, zipped])
def test_faulty_archives(tmp_path, pack):
    members = {TED[0]: "a\n", TED[1]: "а\n"}
    faults = {
        "points outside its folder": pack({**members, "ted/../../escaped": "x"}),
        "cut off": pack(members)[:-8],
        "unknown member": pack({TED[0]: "a\n"}),
    }
    for message, content in faults.items():
        (tmp_path / "file").write_bytes(content)
        with pytest.raises(IsomtError, match=message):
            read_archive(tmp_path)
        assert list((tmp_path / "out").iterdir()) == [] and visible(tmp_path) == ["file", "out"]
