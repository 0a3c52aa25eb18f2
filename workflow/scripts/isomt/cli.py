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
    typer.Argument(
        help="The study's config files, by default config/config.yaml. "
        "A later file adds to the earlier ones and overrides them."
    ),
]
ConfigFlag = Annotated[
    bool,
    typer.Option(
        "--configfile",
        help="Optional. The config files are read with or without this word, which `isomt run` "
        "requires before them.",
    ),
]


class Device(str, Enum):
    cuda = "cuda"
    cpu = "cpu"


_DEVICE_HELP = "Where models run: cuda or cpu. The default is cuda if there is a GPU."
DeviceOption = Annotated[Device | None, typer.Option(help=_DEVICE_HELP)]


def _show_version(asked: bool) -> None:
    if asked:
        print(f"isomt {version('isomt')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print isomt's version.")
    ] = False,
) -> None:
    pass


@app.command()
def check(
    configs: Configs = None,
    _: ConfigFlag = False,
    online: Annotated[
        bool, typer.Option("--online", help="Also test every download, by its first bytes.")
    ] = False,
) -> None:
    """Check a study for mistakes, and forecast its cost.

    The command also lists the study's targets and the finished models that a run would retrain.
    On a SLURM cluster it checks profiles/site.yaml against the partitions, and queues nothing.
    """
    from isomt.commands.check import check_study

    check_study(configs or [], online)


@app.command()
def pairs(
    files: Annotated[
        list[Path],
        typer.Argument(
            help="Two line-aligned files, or one table, JSON, parquet, TMX or XML file."
        ),
    ],
    langs: Annotated[
        tuple[str, str], typer.Option(help="The source and target language, as in en ru.")
    ],
    encoding: Annotated[
        list[str] | None,
        typer.Option(
            help="The text's encoding, such as cp1251, if it is not UTF-8 or UTF-16. "
            "Give it once for all files, or once for each."
        ),
    ] = None,
    columns: Annotated[
        tuple[int, int] | None,
        typer.Option(min=1, help="The source's and the target's column, counted from 1."),
    ] = None,
    max_dropped: Annotated[
        float, typer.Option(min=0, max=1, help="Stop if over this share of the rows gives no pair.")
    ] = MAX_DROPPED,
) -> None:
    """Print the sentence pairs that isomt would read from files.

    Counts of the rows that were repaired or dropped go to standard error.
    """
    from isomt.commands.pairs import print_pairs

    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # `| head` is no error
    print_pairs(files, list(langs), encoding or [], list(columns) if columns else None, max_dropped)


@app.command()
def measure(
    file: Annotated[
        Path, typer.Argument(help="A .npy, .pt or .safetensors file, or a file in features/.")
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print the scores as JSON.")] = False,
) -> None:
    """Print IsoScore and related scores of the vectors in a file.

    An array of the shape [point, dimension] is scored as one cloud of points. An array of the
    shape [sentence, layer, dimension], such as a study's features, is scored layer by layer.
    """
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
def init(folder: Annotated[Path, typer.Argument(help="The folder to write into.")]) -> None:
    """Fill a folder with configs, profiles and the demo's text. No existing file is replaced."""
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
    """Run a study in the current folder.

    \b
    isomt run [TARGET ...] [OPTIONS] --configfile FILE ...
    isomt run --configfile config/demo.yaml           make all results, on all cores
    isomt run -n --configfile my.yaml                 only list the jobs
    isomt run table2 --cores 2 --configfile my.yaml   make one table, on two cores
    isomt run audit --configfile my.yaml              filter and check the text; train nothing
    isomt run download --configfile my.yaml           fetch data and conda environments
    isomt run --profile profiles/slurm --configfile my.yaml   run on a SLURM cluster

    All arguments go to Snakemake. A target names a result to make, and must come before
    --configfile. `isomt check` lists a study's targets. Without --configfile, the paper's study
    runs. After an interruption, repeat the command to go on. `isomt status` shows the progress.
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
    """Show each model's progress and any failed jobs. This is safe while the study runs."""
    from isomt.commands.status import study_status

    print(study_status(configs or []))


@app.command()
def inspect(
    words: Annotated[
        list[str],
        typer.Argument(
            metavar="MODEL... LANGUAGE=FILE...",
            help="Each model is a folder, or a name on the Hugging Face hub that may end in "
            "@REVISION. The files are aligned line by line, and the source language's is first.",
        ),
    ],
    name: Annotated[str, typer.Option(help="The results go to results/NAME/.")] = "inspect",
    translation: Annotated[bool, typer.Option(help="Translate the text too (slow).")] = True,
    each_language: Annotated[
        bool,
        typer.Option(
            "--each-language",
            help="Measure decoder-only models on each language's text by itself, with no prompt "
            "and no translating. Encoders are always measured that way.",
        ),
    ] = False,
    prompt: Annotated[
        str | None, typer.Option(help="The text that models read, with {source} for the sentence.")
    ] = None,
    chat: Annotated[
        bool | None,
        typer.Option(help="Whether to send the prompt through a model's chat template."),
    ] = None,
    revision: Annotated[
        str | None, typer.Option(help="The hub revision of each model that has no @REVISION.")
    ] = None,
    dtype: Annotated[
        str, typer.Option(help="The type of the models' weights: float32, bfloat16 or float16.")
    ] = "float32",
    device: Annotated[str | None, typer.Option(help=_DEVICE_HELP)] = None,
    max_lines: Annotated[
        int | None, typer.Option(help="The most lines to read of each file.")
    ] = None,
    max_loss: Annotated[
        float | None,
        typer.Option(
            help="Accept a model whose loss, in nats per token, is at most this. "
            "It replaces the checks that refuse a weak or wrongly loaded model."
        ),
    ] = None,
    beam: Annotated[int, typer.Option(help="The beam size for translating.")] = 1,
) -> None:
    """Measure existing models on some text. Each is compared with the first.

    \b
    isomt inspect google-t5/t5-small google/flan-t5-small en=dev.en de=dev.de
    isomt inspect FacebookAI/xlm-roberta-base sw=text.sw
    """
    from isomt.commands.inspect import Options, inspect_models

    imported = {"prompt": prompt, "chat": chat, "max_loss": max_loss, "dtype": dtype}
    chosen = Options(name, revision, imported, device, max_lines, beam, translation, each_language)
    inspect_models(words, chosen)


@app.command()
def answer(
    questions: Annotated[Path, typer.Argument(help="A YAML file that lists the contrasts.")],
    scores: Annotated[
        list[Path],
        typer.Argument(help="Studies' folders, exported studies, or copies of metrics.tsv."),
    ],
    to: Annotated[
        Path, typer.Option(help="The folder for the table and the figure, answers.*.")
    ] = Path(),
) -> None:
    """Judge your own contrasts between models, over the seeds of one or more runs.

    For example: isomt answer questions.yaml results/multi30k --to answers
    """
    from isomt.commands.answer import answer_questions

    answer_questions(questions, scores, to)


@app.command()
def translate(
    folder: Annotated[
        Path, typer.Argument(help="The model's folder, under a study's models/ or exported.")
    ],
    to: Annotated[
        str | None, typer.Option(help="The target language, if the model has several.")
    ] = None,
    source: Annotated[
        str | None,
        typer.Option("--from", help="The source language, if the model's prompt names it."),
    ] = None,
    beam: Annotated[
        int | None, typer.Option(min=1, help="The beam size. The default is the study's.")
    ] = None,
    device: DeviceOption = None,
    user_dir: Annotated[
        Path | None,
        typer.Option(help="The folder of the model's code, if its recipe had a user_dir."),
    ] = None,
) -> None:
    """Translate standard input with a model. Give one sentence on each line.

    For example: isomt translate results/demo/models/ted/ru-zh/main/multi/seed1 --to ru < text.en
    """
    from isomt.commands.translate import translate_input

    translate_input(folder, source, to, beam, device.value if device else None, user_dir)


@app.command()
def export(
    source: Annotated[
        Path, typer.Argument(help="A study's folder or config file, or a model's folder.")
    ],
    output: Annotated[
        Path, typer.Argument(help="What to write: NAME.tar.gz for a study, a folder for a model.")
    ],
    features: Annotated[
        bool, typer.Option("--features", help="Also pack a study's hidden states (large).")
    ] = False,
) -> None:
    """Pack a study's results, or copy out one model. Either can then be used elsewhere."""
    from isomt.commands import export

    export.export(source, output, features)


@app.command()
def clean(
    configs: Annotated[list[Path], typer.Argument(help="All of the study's config files.")],
    _: ConfigFlag = False,
    delete: Annotated[bool, typer.Option("--delete", help="Delete what is listed.")] = False,
) -> None:
    """List the stored files that a study no longer needs. Only --delete removes them."""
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
