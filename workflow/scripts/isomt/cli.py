"""The `isomt` command."""

import json
import os
import shutil
import signal
import sys
import warnings
from enum import Enum
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

import typer

from isomt.errors import IsomtError, exit_on_error
from isomt.installation.paths import WORKFLOW_ROOT
from isomt.specs import MAX_DROPPED

app = typer.Typer(
    help="Compare the geometry of bilingual and multilingual translation models.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)

_EDITABLE = ("config", "profiles", "resources/corpora")


Configs = Annotated[
    list[Path] | None,
    typer.Argument(help="By default config/config.yaml. Later files extend earlier ones."),
]
ConfigFlag = Annotated[bool, typer.Option("--configfile", help="May precede the files.")]


class Device(str, Enum):
    cuda = "cuda"
    cpu = "cpu"


DeviceOption = Annotated[Device | None, typer.Option(help="By default cuda, if there is a GPU.")]


def _show_version(asked: bool) -> None:
    if asked:
        print(f"isomt {version('isomt')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show it.")] = False,
) -> None:
    pass


@app.command()
def check(
    configs: Configs = None,
    _: ConfigFlag = False,
    online: Annotated[
        bool, typer.Option("--online", help="Also read a few bytes of every address.")
    ] = False,
) -> None:
    """Validate a study, forecast its cost, and say which finished models it would retrain."""
    from isomt.commands.check import check_study

    check_study(configs or [], online)


@app.command()
def pairs(
    files: Annotated[
        list[Path],
        typer.Argument(help="Two aligned files; or one table, JSON, parquet, TMX or XML file."),
    ],
    langs: Annotated[tuple[str, str], typer.Option(help="The source and the target language.")],
    encoding: Annotated[
        list[str] | None,
        typer.Option(help="For text that is not UTF-8 or 16. Once, or once for each file."),
    ] = None,
    columns: Annotated[
        tuple[int, int] | None, typer.Option(min=1, help="The source's and the target's, from 1.")
    ] = None,
    max_dropped: Annotated[
        float, typer.Option(min=0, max=1, help="Stop if a larger share of the rows gives no pair.")
    ] = MAX_DROPPED,
) -> None:
    """Print pairs as the workflow reads them. What was repaired or dropped goes to stderr."""
    from isomt.commands.pairs import print_pairs

    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # `| head` is no error
    print_pairs(files, list(langs), encoding or [], list(columns) if columns else None, max_dropped)


@app.command()
def measure(
    file: Annotated[
        Path, typer.Argument(help="A .npy, .pt or .safetensors file, or a study's features.")
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Score arrays of [point, dimension], or each layer of [sentence, layer, dimension]."""
    from isomt.geometry.point_files import measure_file

    with warnings.catch_warnings(record=True) as caught:
        scores = measure_file(file)
    for message in dict.fromkeys(str(warning.message) for warning in caught):
        print(f"Warning: {message}", file=sys.stderr)
    if as_json:
        print(json.dumps(scores))
        return
    rows = [scores]
    if isinstance(next(iter(scores.values())), list):
        header = "side" if set(scores) <= {"encoder", "decoder"} else "array"
        rows = [
            {header: name, "layer": layer, **row}
            for name, layers in scores.items()
            for layer, row in enumerate(layers)
        ]
    print("\t".join(rows[0]))
    for row in rows:
        cells = (f"{value:.4f}" if isinstance(value, float) else value for value in row.values())
        print(*cells, sep="\t")


@app.command()
def init(folder: Path) -> None:
    """Write editable configs and profiles, and the demo's text. No existing file is replaced."""
    sources = [file for name in _EDITABLE for file in sorted((WORKFLOW_ROOT / name).rglob("*"))]
    written = 0
    for source in filter(Path.is_file, sources):
        target = folder / source.relative_to(WORKFLOW_ROOT)
        if target.exists():
            print(f"kept your {target}")
            continue
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)
        except OSError as error:
            raise IsomtError(f"{target} cannot be written: {error.strerror}") from None
        written += 1
    print(f"Wrote {written} files. In {folder}, try: isomt run --configfile config/demo.yaml")


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def run(
    _: Annotated[
        bool, typer.Option("--snakemake-help", help="List all of Snakemake's options.")
    ] = False,
) -> None:
    """Run a study in this folder: isomt run [TARGET ...] [OPTIONS] --configfile FILE ...

    \b
    isomt run --configfile config/demo.yaml           everything, on all cores
    isomt run -n --configfile my.yaml                 only list the jobs
    isomt run table2 --cores 2 --configfile my.yaml   one table, on two cores
    isomt run audit --configfile my.yaml              read, filter and check; train nothing
    isomt run download --configfile my.yaml           fetch data and envs
    isomt run --profile profiles/slurm --configfile my.yaml   on a cluster

    All arguments go to Snakemake. Put targets before --configfile; `isomt check` lists them.
    Without --configfile, the study is the paper's. Start again to go on after an interruption, and
    watch with `isomt status`.
    """
    from snakemake.cli import get_argument_parser

    from isomt.jobs.signals import die_with_parent
    from isomt.launch.snakemake import prepared_command
    from isomt.study.config.loading import read_yaml

    # As typed: the parser would swallow `--`.
    words = ["--help" if word == "--snakemake-help" else word for word in sys.argv[2:]]
    # Snakemake reads these before the Snakefile can, and knows no limits.
    for config in get_argument_parser().parse_known_args(words)[0].configfile or []:
        read_yaml(Path(config))
    command = prepared_command(words)
    if "ISOMT_START" in os.environ:  # set by profiles/slurm/submit.sh
        die_with_parent()  # on SIGTERM it would wait for its jobs, with its successor's lock
    os.execv(command[0], command)


@app.command()
def status(configs: Configs = None, _: ConfigFlag = False) -> None:
    """Show each model's progress and any failed jobs. It only reads, so it is safe in mid-run."""
    from isomt.commands.status import study_status

    print(study_status(configs or []))


@app.command()
def inspect(
    words: Annotated[
        list[str],
        typer.Argument(
            metavar="MODEL... LANGUAGE=FILE...",
            help="Each model is a folder, or a name on the Hugging Face hub with any @REVISION. "
            "The files are aligned line by line, and the source comes first.",
        ),
    ],
    name: Annotated[str, typer.Option(help="The results go to results/NAME/.")] = "inspect",
    translation: Annotated[bool, typer.Option(help="Also translate, which is slow.")] = True,
    each_language: Annotated[
        bool,
        typer.Option(
            "--each-language",
            help="Let language models read each file alone, as encoders always do.",
        ),
    ] = False,
    prompt: Annotated[str | None, typer.Option(help="Text around {source}.")] = None,
    chat: Annotated[bool | None, typer.Option(help="Use the chat template.")] = None,
    revision: Annotated[str | None, typer.Option(help="For models without an @REVISION.")] = None,
    dtype: Annotated[str, typer.Option(help="float32, bfloat16 or float16.")] = "float32",
    device: Annotated[str | None, typer.Option(help="By default cuda, if there is a GPU.")] = None,
    max_lines: Annotated[int | None, typer.Option(help="Read only so many lines.")] = None,
    max_loss: Annotated[float | None, typer.Option(help="Accept a weak model.")] = None,
    beam: Annotated[int, typer.Option(help="The beam size for translating.")] = 1,
) -> None:
    """Measure existing models on some text, and compare each with the first.

    \b
    isomt inspect google-t5/t5-small google/flan-t5-small en=dev.en de=dev.de
    isomt inspect FacebookAI/xlm-roberta-base sw=text.sw
    """
    from isomt.commands.inspect import Options, inspect_models

    imported = {"prompt": prompt, "chat": chat, "max_loss": max_loss, "dtype": dtype}
    chosen = Options(name, revision, imported, device, max_lines, beam, translation, each_language)
    inspect_models(words, chosen)


@app.command()
def translate(
    folder: Annotated[Path, typer.Argument(help="A folder of a study's models/, or an export.")],
    to: Annotated[str | None, typer.Option(help="The target, if the model has several.")] = None,
    source: Annotated[
        str | None, typer.Option("--from", help="The source, if the model's prompt names it.")
    ] = None,
    beam: Annotated[int | None, typer.Option(min=1, help="By default the study's.")] = None,
    device: DeviceOption = None,
    user_dir: Annotated[Path | None, typer.Option(help="If its recipe had one.")] = None,
) -> None:
    """Translate standard input to standard output, a sentence a line.

    For example: isomt translate results/demo/models/ted/ru-zh/main/multi/seed1 --to ru < text.en
    """
    from isomt.commands.translate import translate_input

    translate_input(folder, source, to, beam, device.value if device else None, user_dir)


@app.command()
def export(
    source: Annotated[
        Path, typer.Argument(help="A study's folder or config, or a model's folder.")
    ],
    output: Annotated[
        Path, typer.Argument(help="For a study NAME.tar.gz; for a model a new folder.")
    ],
    features: Annotated[bool, typer.Option("--features", help="Add a study's features.")] = False,
) -> None:
    """Pack a study's results for a co-author, or copy one model with all that it needs."""
    from isomt.commands import export

    export.export(source, output, features)


@app.command()
def clean(
    configs: Annotated[list[Path], typer.Argument(help="All the files that the study runs with.")],
    _: ConfigFlag = False,
    delete: Annotated[bool, typer.Option("--delete", help="Delete what is listed.")] = False,
) -> None:
    """List what a study's folder holds that no model or result of this config needs."""
    from isomt.commands.clean import clean_study

    clean_study(configs, delete)


@app.command(hidden=True)
def sbatch_options() -> None:
    """For profiles/slurm/submit.sh: the site's settings for the job that runs Snakemake."""
    from isomt.launch.resources import driver_request
    from isomt.study.config.loading import load_site

    site = load_site()
    print(*driver_request(site).sbatch_options(site.queue("cpu")), sep="\n")


def main() -> None:
    with exit_on_error():
        try:
            app()
        except IsomtError as error:
            from isomt.downloads.addresses import shown_in

            raise IsomtError(shown_in(str(error))) from None  # an address, given for a file
