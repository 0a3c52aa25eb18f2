"""One file's download. It resumes, and gets its final name only when it is known to be good."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import requests
import tenacity

from isomt.downloads import connection, vetting
from isomt.downloads.addresses import shown, shown_in
from isomt.downloads.local_copies import local_copy
from isomt.downloads.secret_keeping import address_to_ask, hide_secrets_that_libraries_print
from isomt.errors import IsomtError
from isomt.jobs.messages import say
from isomt.storage.digests import file_digest
from isomt.storage.files import copy, read_json, remove, write_json
from isomt.storage.locks import locked

_TRIES_FOR_ONE_STRETCH = 5
_REPORT_EVERY_SECONDS = 10


class _Dropped(Exception):
    """The transfer broke off, and the server may well go on with it."""


class _Damaged(IsomtError):
    """Perhaps on the way, so a second download may be whole."""


@dataclass
class _Transfer:
    address: str
    target: Path
    content_type: str = ""
    furthest: int = 0

    @property
    def partial(self) -> Path:
        return self.target.with_name(f".{self.target.name}.partial")

    @property
    def validator_file(self) -> Path:
        return self.target.with_name(f".{self.target.name}.state")

    @property
    def size(self) -> int:
        return self.partial.stat().st_size if self.partial.exists() else 0

    def finish(self, sha256: str | None) -> str:
        try:
            while not self._get_further():
                say(f"{shown(self.address)}: the connection broke; going on")
        except _Dropped as dropped:
            raise IsomtError(connection.explain_silence(self.address, dropped.args[0])) from None
        try:
            found = self._vet(sha256)
            self.partial.replace(self.target)
            return found
        finally:
            remove(self.partial)
            remove(self.validator_file)

    @tenacity.retry(
        retry=tenacity.retry_if_exception_type(_Dropped),
        stop=tenacity.stop_after_attempt(_TRIES_FOR_ONE_STRETCH),
        wait=tenacity.wait_exponential(2),
        reraise=True,
    )
    def _get_further(self) -> bool:
        """Whether the file is complete. A drop counts as a failure only where it gained nothing."""
        try:
            self._continue()
        except _Dropped:
            if self.size <= self.furthest:
                raise
            self.furthest = self.size
            return False
        return True

    def _request(self, headers: dict[str, str]) -> requests.Response:
        session = connection.patient_session(self.address)
        try:
            return session.get(
                self.address, headers=headers, stream=True, timeout=connection.TIMEOUT_SECONDS
            )
        except requests.RequestException as error:
            if not connection.is_untrusted(error):
                if isinstance(error, requests.exceptions.SSLError):
                    raise _Dropped(error) from None
                connection.note_silent_host(self.address)
            raise IsomtError(connection.explain_silence(self.address, error)) from None

    def _continue(self) -> None:
        validator = read_json(self.validator_file) if self.validator_file.exists() else None
        have = self.size if validator else 0
        resume = {"Range": f"bytes={have}-", "If-Range": str(validator)} if have else {}
        with self._request(connection.HEADERS | resume) as reply:
            status = reply.status_code
            in_place = reply.headers.get("Content-Range", "").startswith(f"bytes {have}-")
            if status == 416 or (status == 206 and not in_place):
                remove(self.partial)
                raise _Dropped(requests.ConnectionError())
            if status in connection.PASSING_STATUSES:
                connection.note_silent_host(self.address)
            if not reply.ok:
                raise IsomtError(connection.explain_status(self.address, reply))
            self.content_type = reply.headers.get("Content-Type", "")
            try:
                self._write(reply, have if status == 206 else 0)
            except requests.RequestException as error:
                raise _Dropped(error) from None

    def _write(self, reply: requests.Response, have: int) -> None:
        length = int(reply.headers.get("Content-Length", 0))
        of_total = f" of {(have + length) / 1e6:,.0f}" if length else ""
        with self.partial.open("ab" if have else "wb") as file:
            write_json(self.validator_file, _validator(reply))
            reported = 0.0
            for block in reply.iter_content(1 << 16):
                file.write(block)
                if time.monotonic() - reported > _REPORT_EVERY_SECONDS:
                    say(f"{shown(self.address)}: {file.tell() / 1e6:,.0f}{of_total} MB")
                    reported = time.monotonic()

    def _vet(self, sha256: str | None) -> str:
        found = file_digest(self.partial)
        if sha256 and found == sha256.lower():
            return found
        with self.partial.open("rb") as file:
            opening = file.read(vetting.OPENING_BYTES)
        if kind := vetting.wrong_kind(opening, self.target.name, self.content_type):
            raise IsomtError(vetting.explain_wrong_kind(self.address, kind))
        if sha256:
            raise IsomtError(
                f"{shown(self.address)} has the SHA-256 {found}, not {sha256}. The file was "
                "damaged on the way or has changed: try again, and correct `sha256` only if you "
                "trust it."
            )
        try:
            vetting.require_whole(self.partial, self.target.name)
        except IsomtError as error:
            cause = str(error).replace(str(self.partial), self.target.name)
            raise _Damaged(
                f"{shown(self.address)} was not kept: {cause} If it stays so, name a local copy, "
                "or leave this part out with `enabled: false`."
            ) from None
        return found


def _validator(reply: requests.Response) -> str | None:
    """Without one, there is no telling whether the rest belongs to the same file."""
    if reply.headers.get("Content-Encoding", "identity") != "identity":
        return None  # it is decoded on arrival, so our count of bytes is not the server's
    return reply.headers.get("ETag") or reply.headers.get("Last-Modified")


@tenacity.retry(
    retry=tenacity.retry_if_exception_type(_Damaged),
    stop=tenacity.stop_after_attempt(2),
    reraise=True,
)
def _download(address: str, target: Path, sha256: str | None) -> str:
    return _Transfer(address, target).finish(sha256)


def _take_copy(address: str, source: Path, target: Path, sha256: str | None) -> str:
    """Copied and not linked, so that it stays as it was when its digest was taken."""
    name = shown_in(str(source))  # wget puts an address's query in the file's name
    say(f"{shown(address)}: taken from {name}")
    if not sha256:
        with source.open("rb") as file:
            kind = vetting.wrong_kind(file.read(vetting.OPENING_BYTES), target.name, "")
        if kind:
            raise IsomtError(
                f"{name} is {kind}, not a copy of {shown(address)}. Replace or remove it."
            )
        vetting.require_whole(source, name)
    copy(source, target)
    return file_digest(target)


def fetch(
    address: str, target: Path, sha256: str | None = None, local_copies: Sequence[Path] = ()
) -> str:
    """Bring it to `target` unless it is there, and return its SHA-256."""
    hide_secrets_that_libraries_print()
    with locked(target.with_name(f".{target.name}.lock")):
        if target.exists():
            found = file_digest(target)
        elif source := local_copy(address, sha256, local_copies):
            found = _take_copy(address, source, target, sha256)
        else:
            found = _download(address, target, sha256)
        receipt = {"address": shown(address), "sha256": found}
        write_json(target.with_name(f"{target.name}.json"), receipt)
    return found


def download_file(
    address: str, output: Path, sha256: str | None = None, local_copies: Sequence[Path] = ()
) -> None:
    """Download one file into the shared cache."""
    fetch(address_to_ask(address, output), output, sha256, local_copies)
