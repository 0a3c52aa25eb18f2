"""For each result of a study, a receipt of all that made it. It holds digests, and no date.

A file inside the study is named as `{study}/metrics.tsv`, so the study can be copied or renamed.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from isomt.errors import IsomtError
from isomt.jobs.contents import content_of
from isomt.storage.digests import digest
from isomt.storage.files import read_json, remove, write_json

FOLDER = "receipts"  # in the study's
CONTENTS = "provenance/contents.json"  # what the last run's config asked for
_STUDY = "{study}/"


@dataclass(frozen=True)
class Receipt:
    settings: str
    code: str
    pins: str
    inputs: dict[str, str | None]  # each one's content, by its name
    outputs: dict[str, str | None]

    @property
    def fingerprint(self) -> str:
        """Jobs with the same one give the same results, wherever their files lie."""
        return digest([self.settings, self.code, self.pins, list(self.inputs.values())])[:24]


@dataclass(frozen=True)
class Receipts:
    study: Path

    def name_of(self, path: str | Path) -> str:
        inside = str(path).removeprefix(f"{self.study}/")
        return inside if inside == str(path) else _STUDY + inside

    def path_of(self, name: str) -> Path:
        return self.study / name.removeprefix(_STUDY) if name.startswith(_STUDY) else Path(name)

    def _file(self, name: str) -> Path:
        return self.study / FOLDER / f"{digest(name)[:24]}.json"

    def of(self, name: str) -> Receipt | None:
        """Of an output's name, or of the fingerprint of a job that may be shared."""
        with suppress(FileNotFoundError, IsomtError):  # without it, the job is done again
            return Receipt(**read_json(self._file(name)))
        return None

    def write(self, receipt: Receipt, is_shared: bool = False) -> None:
        """The first output's comes last, since it speaks for the job."""
        for name in [*[receipt.fingerprint] * is_shared, *reversed(receipt.outputs)]:
            write_json(self._file(name), asdict(receipt))

    def withdraw(self, names: Iterable[str]) -> None:
        for name in names:
            remove(self._file(name))

    def made(self, name: str) -> str | None:
        """The content that its job gave this file, even if it was temporary and is gone."""
        return receipt.outputs[name] if (receipt := self.of(name)) else None

    def is_as_made(self, path: Path) -> bool:
        return path.exists() and self.made(self.name_of(path)) == content_of(path)

    def changes_behind(self, path: Path, also_outside: bool = False) -> Iterator[Path]:
        """The files that have changed since this result, or one that it rests on, was made."""
        waiting, seen = [self.name_of(path)], set()
        while waiting:
            receipt = self.of(waiting.pop())
            for name, content in receipt.inputs.items() if receipt else ():
                if (name, content) in seen:
                    continue
                seen.add((name, content))
                if not name.startswith(_STUDY):
                    if also_outside and content_of(Path(name)) not in (None, content):
                        yield Path(name)
                elif self.made(name) == content:
                    waiting.append(name)
                else:
                    yield self.path_of(name)
