"""Reading config files, with every fault put as one line that starts with its key."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from isomt.downloads.addresses import shown_in
from isomt.errors import IsomtError
from isomt.inference.questions import Questions
from isomt.sections import THOUSANDS, AnySection, PerhapsThousands, faults_in, laid_over
from isomt.study.config.bounded_yaml import BoundedLoader
from isomt.study.config.faults import find_faults
from isomt.study.config.rehearsal import as_rehearsed
from isomt.study.config.site import Site
from isomt.study.config.study import Study

DEFAULT_CONFIG = Path("config/config.yaml")
SITE_FILE = Path("profiles/site.yaml")
_MAX_CONFIG_BYTES = 1 << 20


class _Loader(BoundedLoader):
    """YAML 1.2's scalars, so that `no` is Norwegian and `5e-4` a number, and no repeated keys."""

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode):
                problem = "text with braces needs quotes around it"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            if key.value in seen:
                problem = f"the key '{key.value}' is given twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(key.value)
            if key.value != "<<":
                key.tag = "tag:yaml.org,2002:str"
        return super().construct_mapping(node, deep)

    def construct_yaml_float(self, node: yaml.ScalarNode) -> float:
        number = super().construct_yaml_float(node)
        return PerhapsThousands(number) if re.fullmatch(THOUSANDS, node.value) else number


_Loader.add_constructor("tag:yaml.org,2002:float", _Loader.construct_yaml_float)

for _tag, _pattern in {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(0|[1-9][0-9_]*)",
    "float": r"[-+]?(\d*\.\d+|\d+\.\d*)([eE][-+]?\d+)?|[-+]?\d+[eE][-+]?\d{1,2}",
    "merge": r"<<",
}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"^({_pattern})$"), None)


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            typed = file.read(_MAX_CONFIG_BYTES + 1)
        if len(typed) > _MAX_CONFIG_BYTES:
            raise IsomtError(f"{path} is over 1 MB, the limit for a config. Is it the right file?")
        content = yaml.load(typed, _Loader)
    except OSError as error:
        raise IsomtError(f"{path}: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        hint = " Indent with spaces, not tabs." if "'\\t'" in str(error.problem) else ""
        raise IsomtError(f"{path}{line}: {shown_in(str(error.problem))}.{hint}") from None
    except yaml.YAMLError:
        raise IsomtError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    if not isinstance(content, dict | None):
        raise IsomtError(f"{path} must hold `key: value` lines")
    return content or {}


def _stop(origin: str, faults: Sequence[str]) -> IsomtError:
    return IsomtError("\n  ".join([f"{origin} needs mending:", *map(shown_in, faults)]))


def _validate(section: type[AnySection], content: Mapping[str, Any], origin: str) -> AnySection:
    try:
        return section.model_validate(content)
    except ValidationError as invalid:
        raise _stop(origin, faults_in(invalid)) from None


def parse_study(content: Mapping[str, Any], origin: str = "the config") -> Study:
    study = _validate(Study, content, origin)
    if faults := find_faults(study):
        raise _stop(origin, faults)
    return as_rehearsed(study)


def load_study(paths: Sequence[Path], overrides: Mapping[str, Any] | None = None) -> Study:
    """Later files extend earlier ones; the paper's config is read only when no study is given."""
    paths = [Path(path) for path in paths or [DEFAULT_CONFIG]]
    if all(read_yaml(path).keys() == {"rehearsal"} for path in paths):
        paths.insert(0, DEFAULT_CONFIG)
    content: dict[str, Any] = {}
    for layer in [*map(read_yaml, paths), overrides or {}]:
        content = laid_over(content, layer)
    return parse_study(content, " + ".join(map(str, paths)))


def load_site(path: Path = SITE_FILE) -> Site:
    site = _validate(Site, read_yaml(path) if path.exists() else {}, str(path))
    if missing := [folder for folder in site.local_copies if not Path(folder).is_dir()]:
        where = f"paths are relative to {Path.cwd()}"
        raise _stop(str(path), [f"local_copies: there is no folder '{missing[0]}'; {where}"])
    return site


def load_questions(path: Path) -> Questions:
    return _validate(Questions, read_yaml(path), str(path))
