"""How a download job gets its address's secret, and keeps that out of its log.

Snakemake records and prints a job's arguments, so those have the address only as it is shown.
"""

import atexit
import json
import logging
import os
import sys
import tempfile
import traceback
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from isomt.downloads.addresses import shown, shown_in
from isomt.storage.files import read_json

_FILE_VARIABLE = "ISOMT_SECRET_ADDRESSES"


def hand_to_jobs(address_of_output: dict[str, str], folder: Path) -> None:
    """In a file that only this user can read, and that goes when this process ends."""
    secret = {path: typed for path, typed in address_of_output.items() if shown(typed) != typed}
    if secret:
        descriptor, name = tempfile.mkstemp(prefix="addresses-", dir=folder)
        atexit.register(Path(name).unlink, missing_ok=True)
        with os.fdopen(descriptor, "w") as file:
            json.dump(secret, file)
        os.environ[_FILE_VARIABLE] = name


def address_to_ask(address: str, output: Path) -> str:
    handed = read_json(Path(os.environ[_FILE_VARIABLE])) if _FILE_VARIABLE in os.environ else {}
    return str(handed.get(str(output), address))


@cache
def _hide_secrets_in_records() -> None:
    make_record = logging.getLogRecordFactory()

    def make_record_to_show(*arguments: Any, **options: Any) -> logging.LogRecord:
        record = make_record(*arguments, **options)
        with suppress(TypeError):  # a library's faulty message must not end a download
            record.msg, record.args = shown_in(record.getMessage()), ()
        return record

    logging.setLogRecordFactory(make_record_to_show)


def _print_traceback(kind: Any, error: BaseException, frames: Any) -> None:
    sys.stderr.write(shown_in("".join(traceback.format_exception(kind, error, frames))))


def hide_secrets_that_libraries_print() -> None:
    """urllib3 and the hub's client put addresses, and those of proxies, in warnings and errors."""
    _hide_secrets_in_records()
    sys.excepthook = _print_traceback
