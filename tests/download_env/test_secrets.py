"""A download sends its address's secret, and no message or file of it has that."""

import base64
import json
import socket
import sys

import pytest

from isomt.downloads.connection import SILENT_HOSTS_VARIABLE
from isomt.downloads.hub import download_hub_model
from isomt.downloads.probing import file_fault, hub_fault
from isomt.downloads.transfer import fetch
from isomt.errors import IsomtError
from support.server import serving

SECRET = "s3cr3t"
PATH = f"/file?token=a'{SECRET}"
BODY = b"x" * 200_000


@pytest.fixture
def server(monkeypatch, tmp_path):
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    monkeypatch.setenv(SILENT_HOSTS_VARIABLE, str(tmp_path / "silent"))
    with serving() as server:
        server.files[PATH] = BODY
        server.login = server.url.replace("//", f"//ann:{SECRET}@")
        yield server


@pytest.fixture
def all_that_was_written(tmp_path, capfd, caplog):
    def gather():
        files = (path.read_text() for path in tmp_path.rglob("*") if path.is_file())
        names = map(str, tmp_path.rglob("*"))
        return "\n".join([*capfd.readouterr(), caplog.text, *files, *names])

    return gather


def test_a_download_that_is_retried_and_resumed(server, tmp_path, all_that_was_written):
    server.drops, server.statuses = [150_000], [503]
    fetch(server.login + PATH, tmp_path / "file")
    assert (tmp_path / "file").read_bytes() == BODY
    assert set(server.logins) == {f"Basic {base64.b64encode(f'ann:{SECRET}'.encode()).decode()}"}
    written = all_that_was_written()
    assert SECRET not in written and "trying again" in written


@pytest.mark.parametrize("fault", ["missing", "busy", "page", "digest", "damaged", "proxy"])
def test_a_download_that_fails(fault, server, tmp_path, monkeypatch, all_that_was_written):
    bodies = {"missing": None, "page": b"<html>", "damaged": b"\x1f\x8b\x08"}
    server.files[PATH] = bodies.get(fault, BODY)
    server.statuses = [503] * 20 * (fault == "busy")
    with socket.socket() as closed, pytest.raises(IsomtError, match="/file") as error:
        closed.bind(("127.0.0.1", 0))
        if fault == "proxy":
            proxy = f"http://bob:{SECRET}@127.0.0.1:{closed.getsockname()[1]}"
            monkeypatch.setenv("http_proxy", proxy)
            monkeypatch.setenv("no_proxy", "")
            monkeypatch.delenv("NO_PROXY", raising=False)
        fetch(server.login + PATH, tmp_path / "file", "0" * 64 if fault == "digest" else None)
    assert SECRET not in f"{error.value} {all_that_was_written()}"


def test_a_local_copy_that_wget_named_after_the_query(server, tmp_path, capfd):
    (mirror := tmp_path / "held/127.0.0.1").mkdir(parents=True)
    (mirror / PATH[1:]).write_bytes(BODY)
    fetch(server.login + PATH, tmp_path / "file", local_copies=[mirror.parent])
    said = capfd.readouterr().err
    assert "taken from" in said and SECRET not in said
    assert SECRET not in json.loads((tmp_path / "file.json").read_text())["address"]


def test_the_online_check(server):
    assert file_fault(server.login + PATH, "file") is None
    fault = file_fault(f"{server.login}/gone?token={SECRET}", "gone")
    assert "404" in fault and SECRET not in fault


def test_a_hub_with_a_login(server, tmp_path, monkeypatch, all_that_was_written):
    monkeypatch.setenv("HF_ENDPOINT", server.login)
    with pytest.raises(IsomtError, match="404") as error:
        download_hub_model("lab/gone", tmp_path / "model")
    assert server.logins[0].startswith("Basic ")
    assert SECRET not in f"{error.value} {hub_fault('lab/gone')} {all_that_was_written()}"


def test_an_error_that_nobody_foresaw(server, tmp_path, capfd):
    fetch(server.login + PATH, tmp_path / "file")
    capfd.readouterr()
    sys.excepthook(RuntimeError, RuntimeError(f"at {server.login}{PATH}"), None)
    said = capfd.readouterr().err
    assert "RuntimeError: at http://" in said and SECRET not in said
