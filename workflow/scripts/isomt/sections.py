"""The base of every config section, and the kinds of value that sections and sources share."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar
from urllib.parse import urlparse

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    create_model,
    model_validator,
)

from isomt.errors import IsomtError, unknown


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


AnySection = TypeVar("AnySection", bound=Section)


def with_keys(keys: Mapping[str, Any]) -> type[Section]:
    """A base for a section whose first keys are declared elsewhere, each as (type, Field)."""
    return create_model("DeclaredKeys", __base__=Section, **keys)


def laid_over(base: Mapping[str, Any], update: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in update.items():
        under = base.get(key)
        if type(under) is int:  # one size for all pairs still holds for those that are not named
            under = {"default": under}
        if isinstance(value, Mapping) and isinstance(under, Mapping):
            value = laid_over(under, value)
        merged[key] = value
    return merged


def _describe(error: Any) -> str:
    path = [str(part) for part in error["loc"] if part != "[key]"]
    cause = error.get("ctx", {}).get("error")
    if isinstance(cause, KeyFault):
        path.append(cause.path)
    if cause:
        message = str(cause)
    elif error["type"] == "literal_error":
        choices = re.findall(r"'([^']*)'", error["ctx"]["expected"]) or [error["ctx"]["expected"]]
        message = unknown("value", error["input"], choices)
        if error["input"] == "gpu" and "cuda" in choices:  # by its letters, cpu is nearer
            message = "unknown value 'gpu'; did you mean 'cuda'?"
    elif error["type"] == "missing":
        message = "this key is required"
    else:
        expected = re.sub(" or instance of .*", "", error["msg"])
        found = re.sub("://.*", "://...", repr(error["input"]))  # an address may hold a secret
        message = f"{expected}; found {found:.60}"
    return f"{'.'.join(path)}: {message}"


def faults_in(invalid: ValidationError) -> list[str]:
    """Each as `key.path: what is wrong`."""
    return [_describe(error) for error in invalid.errors()]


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


def is_hub_name(location: str) -> bool:
    """OWNER/NAME, perhaps with @REVISION."""
    return (
        bool(re.fullmatch(r"\w[\w.-]*/[\w.-]+(@[\w./-]+)?", location))
        and not Path(location).is_dir()
    )


def _check_address(address: str) -> str:
    try:
        _ = urlparse(address).port
    except ValueError:
        raise IsomtError(
            "this address has no valid host and port. In a password, write / ? # [ and ] as "
            "%2F %3F %23 %5B and %5D"
        ) from None
    return address


def _check_location(location: str) -> str:
    if is_address(location):
        return _check_address(location)
    if "://" in location:
        scheme = location.partition("://")[0]
        raise IsomtError(f"'{scheme}://...': only http and https addresses can be downloaded")
    # Snakemake reads braces as wildcards, and its quoting lets these through to the shell.
    if fault := re.search(r'[{}"$`\\\n\t]', location.replace("{language}", "")):
        raise IsomtError(f"the path '{location}' holds {fault[0]!r}; rename the file or link to it")
    path = str(Path(location).expanduser())
    return f"./{path}" if path.startswith("-") else path


def _on_one_line(text: str) -> str:
    return " ".join(text.split())


THOUSANDS = r"\+?[1-9]\d{0,2}\.\d{3}"


class PerhapsThousands(float):
    """A number typed as `4.000`, which many countries mean as four thousand."""


def _refuse_thousands_mark(number: Any) -> Any:
    if isinstance(number, PerhapsThousands) or (
        isinstance(number, str) and re.fullmatch(THOUSANDS, number)
    ):
        meant = f"{float(number):.3f}"
        raise IsomtError(
            f"write a whole number without a point: {meant.replace('.', '')}, not {meant}"
        )
    return number


def no_repeats(items: list[Any]) -> list[Any]:
    for index, item in enumerate(items):
        if item in items[:index]:
            raise IsomtError(f"'{item}' is listed twice")
    return items


def one_of(kind: str, valid: Callable[[], Mapping[str, Any]]) -> AfterValidator:
    """For a name that some file declares."""

    def check(name: str) -> str:
        if name not in valid():
            raise IsomtError(unknown(kind, name, valid()))
        return name

    return AfterValidator(check)


Name = Annotated[str, AfterValidator(_check_name)]
Label = Annotated[str, Field(min_length=1, max_length=60), AfterValidator(_on_one_line)]
Location = Annotated[str, Field(min_length=1), AfterValidator(_check_location)]
Share = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(gt=0), BeforeValidator(_refuse_thousands_mark)]
Seed = Annotated[int, Field(ge=0, lt=2**31)]
Distinct = AfterValidator(no_repeats)


class File(Section):
    """A local file, or one to download. If you give no checksum, write just its path or address."""

    at: Location = Field(
        description="The file's path, relative to the working folder, or its http or https address."
    )
    sha256: Annotated[str, Field(pattern="^[0-9a-fA-F]{64}$")] | None = Field(
        None,
        description="The SHA-256 checksum that the downloaded file must have. If you give none, "
        "isomt records the checksum of what it downloaded.",
    )

    @classmethod
    def expand_shorthand(cls, data: Any) -> Any:
        return {"at": data} if isinstance(data, str | int) else data

    @classmethod
    def __get_pydantic_json_schema__(cls, schema: Any, handler: Any) -> dict[str, Any]:
        return {"anyOf": [{"type": "string"}, handler(schema)]}

    @model_validator(mode="after")
    def _checksums_are_for_downloads(self) -> "File":
        if self.sha256 and not is_address(self.at):
            raise IsomtError("sha256 is checked for addresses only; remove it for a local file")
        return self

    @property
    def safe_name(self) -> str:
        """The last name of its path or address, fit for a wildcard."""
        name = Path(urlparse(self.at).path if is_address(self.at) else self.at).name
        return re.sub(r"[^A-Za-z0-9._-]+", "_", name).strip("._")[-80:] or "file"
