"""`isomt inspect`: a study of existing models, written from the command line and then run."""

import subprocess
import sys
import tempfile
import textwrap
from dataclasses import dataclass, field, replace
from pathlib import Path

import yaml
from boltons.iterutils import partition

from isomt.commands.named_models import NamedModel, imported_entries
from isomt.downloads.addresses import shown, with_addresses
from isomt.errors import IsomtError
from isomt.launch.function_in_env import device_here
from isomt.launch.scratch import link_to_scratch
from isomt.launch.snakemake import prepared_command
from isomt.report.imported_summary import UNIT, summarise_imported
from isomt.report.results import Results
from isomt.specs import Json
from isomt.storage.files import write_text
from isomt.study.config.loading import load_site, parse_study
from isomt.study.plan.layout import layout_of
from isomt.study.plan.plan import Plan
from isomt.text.languages import canonical_language

_EXPERIMENT = "inspect"
_CONFIG_FILE = "study.yaml"
_WIDTH = 100


@dataclass(frozen=True)
class Options:
    name: str = _EXPERIMENT
    revision: str | None = None
    imported: Json = field(default_factory=dict)  # keys that every model gets
    device: str | None = None
    max_lines: int | None = None
    beam: int = 1
    translate: bool = True
    each_language: bool = False


def _files_by_language(texts: list[str]) -> dict[str, str]:
    """Each under its spelling as typed, which may name a variety, as `pt_BR` does."""
    files: dict[str, str] = {}
    for text in texts:
        language, _, file = text.partition("=")
        if not file:
            raise IsomtError(f"Write '{text}' as LANGUAGE=FILE, such as en=dev.en.")
        if (tag := canonical_language(language)) in map(canonical_language, files):
            raise IsomtError(f"The language {tag} is given twice.")
        files[language.replace("-", "_")] = file
    return files


def _models_and_files(
    words: list[str], revision: str | None
) -> tuple[list[NamedModel], dict[str, str]]:
    def is_text(word: str) -> bool:
        return Path(word).is_file() or ("=" in word and not Path(word).is_dir())

    texts, models = partition(words, is_text)
    if not (models and texts):
        raise IsomtError("Give a model and its text, as in google-t5/t5-small en=dev.en de=dev.de.")
    return [NamedModel.typed_as(model, revision) for model in models], _files_by_language(texts)


def _config(models: list[NamedModel], files: dict[str, str], options: Options) -> Json:
    (source, source_file), *targets = files.items()
    limit = {"max_lines": options.max_lines} if options.max_lines is not None else {}
    parts: dict[str, Json] = {
        f"{source}-{target}": {"files": [source_file, file]} for target, file in targets
    }
    parts = parts or {source: {"monolingual": source_file}}
    read = list(files if options.each_language else parts)
    imported = imported_entries(models, read, options.imported)
    experiment = {"corpus": "text", "models": list(imported), "beam": options.beam}
    experiment |= {} if options.translate else {"translate": False}
    experiment |= {"analyses": ["similarity"]} if models[1:] else {}
    return {
        "name": options.name,
        "device": options.device,
        "groups": {"languages" if options.each_language else source: read},
        "corpora": {"text": {"pairs": {pair: {"dev": [parts[pair] | limit]} for pair in parts}}},
        "imported": imported,
        "experiments": {_EXPERIMENT: experiment},
    }


def _as_yaml(config: Json) -> str:
    return yaml.safe_dump(config, sort_keys=False, allow_unicode=True)


def _build(config: Json, *targets: str) -> None:
    root = Path(layout_of(config["name"]).root)
    write_text(root / _CONFIG_FILE, _as_yaml(with_addresses(shown, config)))
    # Only this user can read it. The copy among the results has no address's secret.
    with tempfile.NamedTemporaryFile(suffix=".yaml", buffering=0) as whole:
        whole.write(_as_yaml(config).encode())
        options = ["--quiet", "rules", "progress", "host", "--configfile", whole.name]
        if status := subprocess.run(prepared_command([*targets, *options])).returncode:
            sys.exit(status)


def _spare_other_studies(name: str) -> None:
    root = Path(layout_of(name).root)
    if (root / "provenance").exists() and not (root / _CONFIG_FILE).exists():
        raise IsomtError(
            f"{root} holds another study, whose tables this would replace. Choose another --name."
        )


def _print_summary(plan: Plan) -> None:
    files = {name: list(map(Path, paths)) for name, paths in plan.targets.summary_readings.items()}
    print()
    for sentence in summarise_imported(Results(plan.views.whole, files).scores):
        print(textwrap.fill(sentence, _WIDTH, subsequent_indent="  ", break_on_hyphens=False))
    print(f"\n{textwrap.fill(UNIT, _WIDTH)}\nThe report is {plan.layout.report}.")
    print(f"To go further, copy and edit {Path(plan.layout.root, _CONFIG_FILE)}.")


def inspect_models(words: list[str], options: Options) -> None:
    models, files = _models_and_files(words, options.revision)
    options = replace(options, device=options.device or device_here())
    config = _config(models, files, options)
    parse_study(config, "The command")
    _spare_other_studies(options.name)
    link_to_scratch(load_site(), options.name)
    if any(model.is_on_the_hub and not model.folder.exists() for model in models):
        _build(config, "download")  # only a model's files tell whether it can translate
    if any(model.is_an_encoder for model in models):
        config = _config(models, files, replace(options, each_language=True))
    plan = Plan(parse_study(config, "The command"))
    if plan.study.translates(_EXPERIMENT):
        _build(config, "figure_models")
        figure = plan.layout.figure.format(figure="figure_models")
        print(f"\nThe geometry is in {figure}.png. Translating takes longer.\n", flush=True)
    _build(config, "all")
    _print_summary(plan)
