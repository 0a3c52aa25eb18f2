"""An HTTP session that waits out an outage, and the words for an address that fails."""

import os
import time
from pathlib import Path
from typing import Any
from urllib.parse import urlparse

import requests
from requests.adapters import HTTPAdapter
from urllib3.util import Retry

from isomt.downloads.addresses import shown, shown_in
from isomt.jobs.messages import say

# A folder for one run. Without it, each of a dead host's forty files would be waited for in turn.
SILENT_HOSTS_VARIABLE = "ISOMT_SILENT_HOSTS"
TIMEOUT_SECONDS = (15, 60)  # to connect, and between bytes
HEADERS = {"Accept-Encoding": "identity", "User-Agent": "isomt (like curl and wget)"}
PASSING_STATUSES = (408, 425, 429, 500, 502, 503, 504, 520, 521, 522, 523, 524)

_RETRIES = 11  # with pauses that double up to a minute: seven minutes in all
_LONGEST_PAUSE_SECONDS = 60
_LONGEST_RETRY_AFTER_SECONDS = 3600


class _AnnouncedRetry(Retry):
    """urllib3 takes `Retry-After` in place of its own pause, which would shorten our patience."""

    def sleep(self, response: Any = None) -> None:
        asked = self.get_retry_after(response) if response else None
        seconds = max(min(asked or 0, _LONGEST_RETRY_AFTER_SECONDS), self.get_backoff_time())
        last = self.history[-1]
        where = shown_in(str(last.url))
        say(f"{where}: {last.status or 'no answer'}; trying again in {seconds:.0f} s")
        time.sleep(seconds)


def _silence_mark(address: str) -> Path | None:
    folder = os.environ.get(SILENT_HOSTS_VARIABLE)
    return Path(folder, urlparse(address).netloc.rpartition("@")[2]) if folder else None


def note_silent_host(address: str) -> None:
    if mark := _silence_mark(address):
        mark.parent.mkdir(parents=True, exist_ok=True)
        mark.touch()


def patient_session(address: str) -> requests.Session:
    mark = _silence_mark(address)
    retry = _AnnouncedRetry(
        total=1 if mark and mark.exists() else _RETRIES,
        other=0,  # such as an untrusted certificate
        status_forcelist=PASSING_STATUSES,
        backoff_factor=2,
        backoff_max=_LONGEST_PAUSE_SECONDS,
        raise_on_status=False,
    )
    session = requests.Session()
    for scheme in ("http://", "https://"):
        session.mount(scheme, HTTPAdapter(max_retries=retry))
    return session


def is_untrusted(error: Exception) -> bool:
    """Other TLS errors are a broken line."""
    return "CERTIFICATE_VERIFY_FAILED" in str(error)


def explain_silence(address: str, error: Exception) -> str:
    if is_untrusted(error):
        return (
            f"{shown(address)}: its certificate is not trusted. If your site inspects TLS, name "
            "its certificate in REQUESTS_CA_BUNDLE; otherwise name a local copy."
        )
    return (
        f"{shown(address)} could not be downloaded ({type(error).__name__}). Where nodes have no "
        "network, run `snakemake download` on one that has; a new run resumes this file."
    )


def explain_status(address: str, reply: requests.Response) -> str:
    first_remedy = "Try again later" if reply.status_code in PASSING_STATUSES else "Correct it"
    return (
        f"{shown(address)} answered {reply.status_code} {reply.reason}. {first_remedy}, name a "
        "local copy, or leave this part out with `enabled: false`."
    )
