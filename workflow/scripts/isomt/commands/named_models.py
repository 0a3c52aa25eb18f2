"""The models of a command line, such as `A B@REVISION`, as entries of a config's `imported`."""

import json
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from boltons.iterutils import bucketize

from isomt.errors import IsomtError
from isomt.sections import is_hub_name
from isomt.specs import Json
from isomt.storage.columns import START
from isomt.study.plan.layout import model_folder
from isomt.translation.stored_model import CARD

_STEP = re.compile(r"(?:step|checkpoint|ckpt|iter|update)s?[-_]?(\d+)(k?)", re.IGNORECASE)
_WRITES_TEXT = re.compile("CausalLM|(?<!With)LMHeadModel|ConditionalGeneration")
_LONGEST_NAME = 60


def _as_name(text: str) -> str:
    name = re.sub(r"[^A-Za-z0-9_-]+", "-", text)[-_LONGEST_NAME:].strip("-_")
    return "model" if name in ("", "bi", "multi", START) else name


@dataclass(frozen=True)
class NamedModel:
    location: str  # a folder, or a name on the hub
    revision: str | None

    @classmethod
    def typed_as(cls, text: str, default_revision: str | None) -> "NamedModel":
        location, _, revision = text.partition("@") if is_hub_name(text) else (text, "", "")
        return cls(location, revision or default_revision)

    @property
    def folder(self) -> Path:
        return Path(model_folder("@".join(filter(None, [self.location, self.revision]))))

    @property
    def is_on_the_hub(self) -> bool:
        return is_hub_name(self.location)

    @property
    def is_of_isomt(self) -> bool:
        return any(Path(self.location, file).exists() for file in (CARD, "model.json"))

    @property
    def is_an_encoder(self) -> bool:
        """By the classes that its config.json lists. Loading it reports any fault of that file."""
        with suppress(OSError, ValueError, AttributeError):
            settings = json.loads((self.folder / "config.json").read_bytes())
            classes = " ".join(settings.get("architectures") or [])
            writes = settings.get("is_encoder_decoder") or _WRITES_TEXT.search(classes)
            return bool(classes and not writes)
        return False

    @property
    def words(self) -> list[str]:
        """From which its name is made, the most general first."""
        path = Path(self.location) if self.is_on_the_hub else Path(self.location).resolve()
        return [*path.parts, *filter(None, [self.revision])]

    @property
    def step(self) -> int | None:
        found = _STEP.search(self.words[-1])
        return int(found[1]) * (1000 if found[2] else 1) if found else None

    @property
    def run(self) -> tuple[str, ...]:
        """What the checkpoints of one training have in common."""
        *place, last = self.words
        return tuple(filter(None, place if self.revision else [*place, _STEP.sub("", last)]))


def _short_names(paths: list[list[str]], least: list[int]) -> list[str]:
    """Of their last words, and as few as tell them apart."""
    counts = list(least)
    for _ in range(max(map(len, paths))):
        names = [
            _as_name("-".join(path[-count:])) for path, count in zip(paths, counts, strict=True)
        ]
        uses = Counter(names)
        if len(uses) == len(names):
            return names
        counts = [count + (uses[name] > 1) for count, name in zip(counts, names, strict=True)]
    return [f"{name}-{number}" for number, name in enumerate(names, 1)]


def _steps(models: list[NamedModel]) -> dict[NamedModel, Json]:
    """For each run of several checkpoints. Unless all state a step, they count from 1."""
    runs = {
        run: saved for run, saved in bucketize(models, lambda model: model.run).items() if saved[1:]
    }
    names = _short_names(list(map(list, runs)), [1] * len(runs)) if runs else []
    steps = {}
    for name, checkpoints in zip(names, runs.values(), strict=True):
        stated = {model.step for model in checkpoints} - {None}
        for place, model in enumerate(checkpoints, 1):
            step = model.step if len(stated) == len(checkpoints) else place
            steps[model] = {"run": name, "step": step}
    return steps


def imported_entries(models: list[NamedModel], pairs: list[str], shared: Json) -> dict[str, Json]:
    for model in (model for model in models if models.count(model) > 1):
        raise IsomtError(f"The model {model.location} is given twice.")
    least = [2 if model.revision and models[1:] else 1 for model in models]
    paths = [model.words[: -1 if model.revision and not models[1:] else None] for model in models]
    steps, entries = _steps(models), {}
    for name, model in zip(_short_names(paths, least), models, strict=True):
        origin: Json = {"huggingface": model.location}
        if model.is_of_isomt:
            origin = {"model": model.location, "pairs": pairs}
        settings = origin | {"revision": model.revision} | shared | steps.get(model, {})
        entries[name] = {key: value for key, value in settings.items() if value is not None}
    return entries
