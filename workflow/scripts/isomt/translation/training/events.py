"""A training's curves as TensorBoard events."""

from pathlib import Path

from isomt.specs import Json
from isomt.storage.files import remove


class Events:
    """Each attempt writes the whole history anew, so that what an earlier one lost is not shown."""

    def __init__(self, folder: Path) -> None:
        from tensorboardX import SummaryWriter

        remove(folder)
        self._writer, self._written = SummaryWriter(str(folder)), 0

    def add(self, history: list[Json]) -> None:
        if len(history) == self._written:
            return
        for row in history[self._written :]:
            self._writer.add_scalar(f"{row['metric']}/{row['pair']}", row["value"], row["updates"])
        self._written = len(history)
        self._writer.flush()

    def close(self) -> None:
        self._writer.close()
