"""What a piece of the trial is, and the folder that remembers how far each has come."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from isomt.errors import IsomtError
from isomt.storage.files import read_json, write_json
from isomt.storage.locks import try_lock

WAITING, PAUSED, DONE, OUT_OF_TIME, FAILED = "waiting", "paused", "done", "out of time", "failed"


@dataclass(frozen=True)
class Piece:
    name: str
    command: list[str]
    allowance: float  # in seconds
    result: str  # a pattern, whose matches in the log the table shows
    resumes: bool = False  # it saves on SIGTERM, and what it has saved is of use
    needs: str | None = None  # an earlier piece


@dataclass
class Outcome:
    status: str = WAITING
    seconds: float = 0.0


class Trial:
    def __init__(self, folder: Path, machine: str, pieces: list[Piece]) -> None:
        self.folder, self.machine = folder, machine
        self.pieces = {piece.name: piece for piece in pieces}
        self._file = folder / "state.json"
        saved = read_json(self._file) if self._file.exists() else {"machine": machine, "pieces": {}}
        if saved["machine"] != machine:
            raise IsomtError(
                f"The trial in {folder} was begun as '{saved['machine']}', and this call is "
                f"'{machine}'. Name another folder with --folder."
            )
        self.outcomes = {name: Outcome(**saved["pieces"].get(name, {})) for name in self.pieces}

    def save(self) -> None:
        outcomes = {name: asdict(outcome) for name, outcome in self.outcomes.items()}
        write_json(self._file, {"machine": self.machine, "pieces": outcomes})

    def log(self, piece: Piece) -> Path:
        return self.folder / "logs" / f"{piece.name}.log"

    def has_failed(self, piece: Piece) -> bool:
        status = self.outcomes[piece.name].status
        return status == FAILED or (status == OUT_OF_TIME and not piece.resumes)

    def blocker(self, piece: Piece) -> Piece | None:
        """The failed piece without which this one cannot run."""
        if piece.needs is None:
            return None
        needed = self.pieces[piece.needs]
        return needed if self.has_failed(needed) else self.blocker(needed)

    def to_do(self) -> list[Piece]:
        return [
            piece
            for name, piece in self.pieces.items()
            if self.outcomes[name].status in (WAITING, PAUSED) and not self.blocker(piece)
        ]

    def allowance(self, piece: Piece) -> float:
        """The stated one, and a share of the time that the pieces before it have left over."""
        to_do = self.to_do()
        spare = sum(
            other.allowance - self.outcomes[name].seconds
            for name, other in self.pieces.items()
            if other not in to_do
        )
        return piece.allowance * (1 + max(0, spare) / sum(other.allowance for other in to_do))

    def forget_failures(self) -> None:
        for piece in filter(self.has_failed, self.pieces.values()):
            self.outcomes[piece.name] = Outcome()


@contextmanager
def one_call_at_a_time(folder: Path) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("a") as lock:
        if not try_lock(lock):
            raise IsomtError(f"Another call is working in {folder}. Wait for it to end.")
        yield
