"""`isomt inspect`: a study of one existing model, written from the command line and then run."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml

from isomt.downloads.addresses import shown, with_addresses
from isomt.errors import IsomtError
from isomt.launch.model_envs import device_here
from isomt.launch.scratch import link_to_scratch
from isomt.launch.snakemake import prepared_command
from isomt.specs import Json
from isomt.storage.files import write_text
from isomt.study.config.loading import load_site, parse_study
from isomt.study.plan.layout import layout_of
from isomt.text.languages import canonical_language
from isomt.translation.stored_model import CARD

_NAME = "inspect"


def _files_by_language(texts: list[str]) -> dict[str, str]:
    files = {}
    for text in texts:
        language, _, file = text.partition("=")
        if not file:
            raise IsomtError(f"Write '{text}' as LANGUAGE=FILE, such as en=dev.en.")
        if (tag := canonical_language(language)) in files:
            raise IsomtError(f"The language {tag} is given twice.")
        files[tag] = file
    if len(files) < 2:
        raise IsomtError("Give the source and at least one target, such as en=dev.en de=dev.de.")
    return files


def _config(model: str, texts: list[str], imported: Json, max_lines: int | None, beam: int) -> Json:
    (source, source_file), *targets = _files_by_language(texts).items()
    limit = {"max_lines": max_lines} if max_lines is not None else {}
    pairs = {
        f"{source}-{target}": {"dev": [{"files": [source_file, file], **limit}]}
        for target, file in targets
    }
    name = re.sub(r"[^A-Za-z0-9_-]+", "-", Path(model).resolve().name).strip("-_")[:64]
    name = "model" if name in ("", "bi", "multi") else name
    given = {key: value for key, value in imported.items() if value is not None}
    is_ours = any(Path(model, file).exists() for file in (CARD, "model.json"))
    origin = {"model": model, "pairs": list(pairs)} if is_ours else {"huggingface": model}
    return {
        "name": _NAME,
        "groups": {source: list(pairs)},
        "corpora": {"text": {"pairs": pairs}},
        "imported": {name: origin | given},
        "experiments": {_NAME: {"corpus": "text", "models": [name], "beam": beam}},
    }


def _as_yaml(config: Json) -> str:
    return yaml.safe_dump(config, sort_keys=False, allow_unicode=True)


def inspect_model(
    model: str,
    texts: list[str],
    imported: Json,
    device: str | None,
    max_lines: int | None,
    beam: int,
) -> None:
    config = _config(model, texts, imported, max_lines, beam)
    config["device"] = device or device_here()
    parse_study(config, "The command")
    link_to_scratch(load_site(), _NAME)
    layout = layout_of(_NAME)
    file = Path(layout.root, "study.yaml")
    write_text(file, _as_yaml(with_addresses(shown, config)))

    def build(target: str) -> None:
        # Only this user can read it. The copy among the results has no address's secret.
        with tempfile.NamedTemporaryFile(suffix=".yaml", buffering=0) as whole:
            whole.write(_as_yaml(config).encode())
            options = ["--quiet", "rules", "progress", "host", "--configfile", whole.name]
            if status := subprocess.run(prepared_command([target, *options])).returncode:
                sys.exit(status)

    build("figure_models")
    figure = layout.figure.format(figure="figure_models")
    print(f"\nThe geometry is in {figure}.png. Translating takes longer.\n", flush=True)
    build("all")
    print("\n" + Path(layout.table.format(table="table_models") + ".md").read_text())
    print(f"The report is {layout.report}. To go further, copy and edit {file}.")
