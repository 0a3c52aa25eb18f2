"""`isomt check --online`: does each address answer with the right kind of file?"""

import logging
import os
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from urllib.parse import quote

import requests

from isomt.downloads import connection, mtdata_index, vetting
from isomt.downloads.closed_hosts import replacement_for
from isomt.downloads.hub import explain_hub_fault, hub_endpoint
from isomt.downloads.local_copies import local_copy
from isomt.downloads.secret_keeping import hide_secrets_that_libraries_print
from isomt.errors import IsomtError

_AT_ONCE = 4
_FIRST_BYTES = {"Range": f"bytes=0-{vetting.OPENING_BYTES - 1}"}


def _ask(address: str, headers: dict[str, str]) -> requests.Response:
    all_headers = connection.HEADERS | _FIRST_BYTES | headers
    return requests.get(
        address, headers=all_headers, stream=True, timeout=connection.TIMEOUT_SECONDS
    )


def _kind_fault(reply: requests.Response, address: str, name: str) -> str | None:
    opening = next(reply.iter_content(vetting.OPENING_BYTES), b"")  # a server may ignore the range
    kind = vetting.wrong_kind(opening, name, reply.headers.get("Content-Type", ""))
    return vetting.explain_wrong_kind(address, kind) if kind else None


def file_fault(address: str, name: str) -> str | None:
    try:
        with _ask(address, {}) as reply:
            if not reply.ok:
                return connection.explain_status(address, reply)
            return _kind_fault(reply, address, name)
    except requests.RequestException as error:
        return connection.explain_silence(address, error)


def hub_fault(model: str) -> str | None:
    repository, _, revision = model.partition("@")
    address, token = (
        f"{hub_endpoint()}/{repository}/resolve/{quote(revision or 'main', safe='')}/config.json",
        os.environ.get("HF_TOKEN"),
    )
    try:
        with _ask(address, {"Authorization": f"Bearer {token}"} if token else {}) as reply:
            reply.raise_for_status()
            return _kind_fault(reply, address, "config.json")
    except requests.RequestException as error:
        return explain_hub_fault(model, error)


def dataset_fault(dataset: str, cache: Path, local_copies: Sequence[Path] = ()) -> str | None:
    try:
        files = mtdata_index.files_of(mtdata_index.look_up(dataset, cache), cache)
    except IsomtError as error:
        return str(error)
    wanted = (address for address in files if not local_copy(address, None, local_copies))
    faults = (file_fault(address, files[address].name) for address in wanted)
    if fault := next(filter(None, faults), None):
        return f"{dataset}: {fault} {replacement_for(dataset) or ''}".strip()
    return None


def online_faults(
    files: dict[str, str],
    datasets: Iterable[str],
    hub_models: Iterable[str],
    mtdata_cache: Path,
    local_copies: Sequence[Path] = (),
) -> list[str]:
    """`files` gives each address's file name."""
    logging.disable(logging.INFO)  # mtdata reports on every step of its index
    hide_secrets_that_libraries_print()
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        faults = list(pool.map(file_fault, files, files.values()))
        faults += pool.map(
            partial(dataset_fault, cache=mtdata_cache, local_copies=local_copies), datasets
        )
        faults += pool.map(hub_fault, hub_models)
    return [fault for fault in faults if fault]
