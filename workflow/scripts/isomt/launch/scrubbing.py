"""Taking secrets out of files that have them, as isomt 0.2 and earlier wrote them."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from boltons.iterutils import research
from requests.utils import requote_uri

from isomt.downloads.addresses import secret_pieces, shown
from isomt.downloads.hub import hub_endpoint
from isomt.errors import IsomtError
from isomt.jobs.state import STATE
from isomt.storage.files import PRIVATE, read_json, remove, write_text
from isomt.study.plan.layout import Layout

# A job's arguments are JSON, inside a shell command or Python's repr, inside JSON.
_ESCAPES: tuple[Callable[[str], str], ...] = (
    lambda text: json.dumps(text)[1:-1],
    lambda text: json.dumps(text, ensure_ascii=False)[1:-1],
    lambda text: repr(f'"{text}')[2:-1],
    lambda text: text.replace("'", "'\"'\"'"),
    requote_uri,
)
_DEEPEST_ESCAPING = 3


def _files_in(*folders: Path) -> list[Path]:
    return [path for folder in folders for path in folder.rglob("*") if path.is_file()]


def _addresses_with_secrets(records: Iterable[Path]) -> set[str]:
    found = set()
    for record in records:
        with suppress(IsomtError, OSError):  # damage is told by whoever needs the file
            texts = research(read_json(record), lambda _, __, value: isinstance(value, str))
            found |= {text for _, text in texts if shown(text) != text}
    return found


def _scrub(files: Iterable[Path], addresses: Iterable[str]) -> None:
    pieces = {piece for address in addresses for piece in secret_pieces(address).items()}
    for _ in range(_DEEPEST_ESCAPING):
        pieces |= {(escape(old), escape(new)) for old, new in pieces for escape in _ESCAPES}
    longest_first = sorted(pieces, key=lambda piece: (-len(piece[0]), piece))
    for path in files:
        with suppress(FileNotFoundError, PermissionError):  # another user's, in a shared cache
            scrubbed = original = path.read_bytes().decode(errors="replace")
            for old, new in longest_first:
                scrubbed = scrubbed.replace(old, new)
            if scrubbed != original:
                write_text(path, scrubbed)


def _receipts() -> list[Path]:
    """A download may be JSON too, but only a receipt has a lock named after the rest of it."""
    locks = Path().glob(Layout.download.format(download="*/.*.lock"))
    return [lock.with_name(f"{lock.stem[1:]}.json") for lock in locks]


def _records_of(layout: Layout) -> Iterator[Path]:
    for entry in Path(layout.root).glob("*"):
        if entry != Path(layout.store):
            found = (entry, *entry.glob("**/*"))
            yield from (path for path in found if path.suffix in (".json", ".tsv", ".log"))


def _remove_typeset_results(layout: Layout) -> None:
    """Their markup breaks addresses up, and they are quickly made again."""
    remove(Path(layout.report))
    for suffix in ("md", "tex"):
        for table in Path().glob(f"{layout.table.format(table='*')}.{suffix}"):
            remove(table)
    print(
        f"An address's password or token was in {layout.root}/, and is now taken out. Its report "
        "and tables will be made again. If you have shared them, change that secret.",
        file=sys.stderr,
    )


def scrub_secrets(layout: Layout) -> None:
    configs = [Path(layout.resolved_config), *Path().glob(layout.config_of_run.format(digest="*"))]
    receipts = _receipts()
    in_study = _addresses_with_secrets(configs)
    if addresses := in_study | _addresses_with_secrets(receipts):
        _scrub(_files_in(STATE.with_name("metadata")), addresses)
    if in_logs := addresses | set(filter(secret_pieces, [hub_endpoint()])):
        logs = Path(layout.download_logs), STATE.with_name("log"), STATE.with_name("slurm_logs")
        _scrub(_files_in(*logs), in_logs)
    if in_study:
        _remove_typeset_results(layout)
        _scrub((path for path in _records_of(layout) if path not in configs), addresses)
    if addresses:
        for mark in STATE.glob("*.silent-hosts/*@*"):
            remove(mark)
        for settings in STATE.glob("settings-*.json"):  # which a queued job may still need
            with suppress(PermissionError):
                settings.chmod(PRIVATE)
        _scrub([*receipts, *configs], addresses)  # last, so that an interrupted start goes on
