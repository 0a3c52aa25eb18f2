"""The base of every config section, and the kinds of value that sections share."""

import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from isomt.errors import IsomtError, unknown
from isomt.study.languages import canonical_language, canonical_pair


class KeyFault(IsomtError):
    """A fault at a key below the section that found it."""

    def __init__(self, path: str, message: str) -> None:
        super().__init__(message)
        self.path = path


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        data = cls.expand_shorthand(data)
        if isinstance(data, dict):
            for key in data:
                if key not in cls.model_fields:
                    raise KeyFault(key, unknown("key", key, cls.model_fields))
        return data

    @classmethod
    def expand_shorthand(cls, data: Any) -> Any:
        return data

    def exactly_one(self, *keys: str) -> str:
        given = [key for key in keys if getattr(self, key) is not None]
        if len(given) != 1:
            found = f"found {' and '.join(given)}" if given else "found none"
            raise IsomtError(f"give exactly one of {', '.join(keys)}; {found}")
        return given[0]


def _check_name(name: str) -> str:
    # Names become folders, targets and words in shell commands.
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}", name):
        raise IsomtError(
            f"the name '{name}' is not allowed: use up to 64 ASCII letters, digits, '-' and '_', "
            "starting with a letter or digit"
        )
    return name


def is_address(location: str) -> bool:
    return location.startswith(("http://", "https://"))


def _check_location(location: str) -> str:
    if is_address(location):
        return location
    if "://" in location:
        raise IsomtError(f"'{location}': only http and https addresses can be downloaded")
    # Snakemake reads braces as wildcards, and its quoting lets these through to the shell.
    if fault := re.search(r'[{}"$`\\\n\t]', location.replace("{language}", "")):
        raise IsomtError(f"the path '{location}' holds {fault[0]!r}; rename the file or link to it")
    path = str(Path(location).expanduser())
    return f"./{path}" if path.startswith("-") else path


def no_repeats(items: list[Any]) -> list[Any]:
    for index, item in enumerate(items):
        if item in items[:index]:
            raise IsomtError(f"'{item}' is listed twice")
    return items


Name = Annotated[str, AfterValidator(_check_name)]
Location = Annotated[str, Field(min_length=1), AfterValidator(_check_location)]
LanguageTag = Annotated[str, AfterValidator(canonical_language)]
PairName = Annotated[str, AfterValidator(canonical_pair)]
Share = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(gt=0)]
Distinct = AfterValidator(no_repeats)
