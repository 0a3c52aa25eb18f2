"""Downloads that resume, retry and are checked, and never leave a part that looks whole."""

import time
from pathlib import Path

import requests

from isomt.errors import IsomtError
from isomt.files import atomic, file_digest, read_json, remove, write_json
from isomt.job import say
from isomt.store import locked

_ATTEMPTS_WITHOUT_PROGRESS = 5
_TIMEOUT_SECONDS = 60
_REPORT_EVERY_SECONDS = 10
_WORTH_RETRYING = (408, 425, 429)


def fetch(address: str, target: Path, sha256: str | None = None, pause: float = 2.0) -> str:
    """Download to `target` unless it is there, and return its SHA-256."""
    partial, state = (target.with_name(f".{target.name}.{end}") for end in ("partial", "state"))
    with locked(target.with_name(f".{target.name}.lock")):
        if not target.exists():
            _download(address, partial, state, pause)
        found = file_digest(target if target.exists() else partial)
        remove(state)
        if sha256 and found != sha256.lower():
            remove(partial)
            raise IsomtError(
                f"{address} has the SHA-256 {found}, not {sha256}. The file was damaged on the way "
                "or has changed: try again, and correct `sha256` only if you trust the new file."
            )
        if not target.exists():
            partial.replace(target)
        write_json(target.with_name(f"{target.name}.json"), {"address": address, "sha256": found})
    return found


def _download(address: str, partial: Path, state: Path, pause: float) -> None:
    failures = furthest = 0
    while True:
        try:
            return _continue(address, partial, state)
        except requests.RequestException as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):  # other TLS errors are a broken line
                raise IsomtError(f"{address}: its certificate is not trusted ({error}).") from None
            size = partial.stat().st_size if partial.exists() else 0
            failures, furthest = 1 if size > furthest else failures + 1, max(size, furthest)
            if failures == _ATTEMPTS_WITHOUT_PROGRESS:
                raise IsomtError(
                    f"{address} could not be downloaded ({error}). Where nodes have no network, "
                    "run `snakemake download` on one that has; a new run resumes this file."
                ) from None
            say(f"{address}: {type(error).__name__}; trying again")
            time.sleep(pause * 2 ** (failures - 1))


def _validator(reply: requests.Response) -> str | None:
    """Without one, there is no telling whether the rest belongs to the same file."""
    if reply.headers.get("Content-Encoding", "identity") != "identity":
        return None  # it is decoded on arrival, so our count of bytes is not the server's
    return reply.headers.get("ETag") or reply.headers.get("Last-Modified")


def _continue(address: str, partial: Path, state: Path) -> None:
    validator = read_json(state) if state.exists() and partial.exists() else None
    have = partial.stat().st_size if validator else 0
    headers = {"Accept-Encoding": "identity", "User-Agent": "isomt (like curl and wget)"}
    if have:
        headers |= {"Range": f"bytes={have}-", "If-Range": str(validator)}
    with requests.get(address, headers=headers, stream=True, timeout=_TIMEOUT_SECONDS) as reply:
        status = reply.status_code
        resumed = reply.headers.get("Content-Range", "").startswith(f"bytes {have}-")
        if status == 416 or (status == 206 and not resumed):
            remove(partial)
            raise requests.ConnectionError("the server lost its place in the file")
        if 400 <= status < 500 and status not in _WORTH_RETRYING:
            raise IsomtError(
                f"{address} answered {status} {reply.reason}. Correct the address, name a local "
                "copy, or leave this part out with `enabled: false`."
            )
        reply.raise_for_status()
        blocks, start = reply.iter_content(1 << 16), b""  # only one: a dropped one ends the reply
        if reply.headers.get("Content-Type", "").startswith("text/html"):
            start = next(blocks, b"")
            if start.lstrip().lower().startswith((b"<!doctype html", b"<html")):
                raise IsomtError(f"{address} gave a web page, not data. It may need a login.")
        have = have if status == 206 else 0
        length = int(reply.headers.get("Content-Length", 0))
        of_total = f" of {(have + length) / 1e6:,.0f}" if length else ""
        with partial.open("ab" if have else "wb") as file:
            write_json(state, _validator(reply))
            file.write(start)
            reported = 0.0
            for block in blocks:
                file.write(block)
                if time.monotonic() - reported > _REPORT_EVERY_SECONDS:
                    say(f"{address}: {file.tell() / 1e6:,.0f}{of_total} MB")
                    reported = time.monotonic()


def download_file(address: str, output: Path, sha256: str | None = None) -> None:
    """Download one file into the shared cache."""
    fetch(address, output, sha256)


def download_hub_model(name: str, output: Path) -> None:
    """Download a Hugging Face model's settings, tokenizer and one copy of its weights."""
    from huggingface_hub import constants, snapshot_download
    from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError

    # Kept between attempts, so that the client can resume.
    partial = output.with_name(f".{output.name}.partial")
    small_files = ["*.json", "*.txt", "*.model", "*.spm"]
    other_runtimes = ["onnx/*", "openvino/*", "coreml/*"]
    say(f"{name}: downloading from {constants.ENDPOINT}")
    try:
        for weights in ("*.safetensors", "*pytorch_model*.bin"):
            snapshot_download(
                name,
                local_dir=partial,
                allow_patterns=[*small_files, weights, "*/pytorch_model.bin"],
                ignore_patterns=other_runtimes,
            )
            if any(partial.glob(weights)):
                break
        else:
            raise LocalEntryNotFoundError("no weights arrived")
    except (HfHubHTTPError, LocalEntryNotFoundError) as error:
        raise IsomtError(
            f"The model '{name}' could not be downloaded ({str(error).splitlines()[0]}). "
            "Check the name and the network, or give the path of a folder."
        ) from None
    with atomic(output) as finished:
        partial.replace(finished)
