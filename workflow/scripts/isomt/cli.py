"""The `isomt` command."""

import json
import os
import shutil
import signal
import sys
import warnings
from pathlib import Path
from typing import Annotated

import typer

from isomt.errors import IsomtError, exit_on_error
from isomt.installation import WORKFLOW_ROOT

app = typer.Typer(
    help="Compare the geometry of bilingual and multilingual translation models.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)

_EDITABLE = ("config", "profiles", "resources/corpora")


@app.command()
def check(
    configs: Annotated[
        list[Path] | None,
        typer.Argument(help="By default config/config.yaml. Later files extend earlier ones."),
    ] = None,
    _: Annotated[bool, typer.Option("--configfile", help="May precede the files.")] = False,
    online: Annotated[
        bool, typer.Option("--online", help="Also read a few bytes of every address.")
    ] = False,
) -> None:
    """Validate a study, forecast its cost, and say which finished models it would retrain."""
    from isomt.launch.check import check_study

    check_study(configs or [], online)


@app.command()
def pairs(
    files: Annotated[list[Path], typer.Argument(help="Two aligned files, or one TSV or CSV.")],
    langs: Annotated[tuple[str, str], typer.Option(help="The source and the target language.")],
    encoding: Annotated[str | None, typer.Option(help="For text that is not UTF-8 or 16.")] = None,
    columns: Annotated[
        tuple[int, int] | None, typer.Option(min=1, help="The source's and the target's, from 1.")
    ] = None,
) -> None:
    """Print pairs as the workflow reads them. What was repaired or dropped goes to stderr."""
    from isomt.corpus.reading.parts import read_source
    from isomt.sources import kind_of_file
    from isomt.specs import Reading
    from isomt.study.languages import canonical_language, describe
    from isomt.text.cleaning import Tally
    from isomt.text.lines import known_encoding

    if len(files) > 2:
        raise IsomtError(f"Give two aligned files or one table, not {len(files)} files.")
    reading = Reading(
        layout="files" if len(files) == 2 else kind_of_file(files[0]),
        languages=[describe(canonical_language(language)) for language in langs],
        encoding=known_encoding(encoding),
        columns=list(columns) if columns else None,
    )
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # `| head` is no error
    tally = Tally()
    for source, target in read_source(files, reading, tally):
        sys.stdout.buffer.write(f"{source}\t{target}\n".encode())
    sys.stdout.buffer.flush()
    for verb, counts in vars(tally).items():
        for reason, count in counts.items():
            print(f"{verb}: {count} ({reason.replace('_', ' ')})", file=sys.stderr)


@app.command()
def measure(
    file: Annotated[Path, typer.Argument(help="A .npy (points x dimensions), or a features file.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Score a point cloud, or every layer of a features file."""
    from isomt.geometry.point_files import measure_file

    with warnings.catch_warnings(record=True) as caught:
        scores = measure_file(file)
    for message in dict.fromkeys(str(warning.message) for warning in caught):
        print(f"Warning: {message}", file=sys.stderr)
    if as_json:
        print(json.dumps(scores))
        return
    rows = [scores]
    if "isoscore" not in scores:
        rows = [
            {"side": side, "layer": layer, **row}
            for side, layers in scores.items()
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


@app.command(
    context_settings={
        "allow_extra_args": True,
        "ignore_unknown_options": True,
        "help_option_names": [],
    }
)
def run() -> None:
    """Run the workflow in the current folder. All arguments go to Snakemake."""
    from isomt.launch.conda import install_conda
    from isomt.launch.scratch import link_to_scratch
    from isomt.launch.snakemake import may_start_jobs, snakemake_command
    from isomt.signals import die_with_parent
    from isomt.study.config.loading import load_site

    arguments = sys.argv[2:]  # as typed: the parser would swallow `--`
    if may_start_jobs(arguments):
        link_to_scratch(load_site())
        install_conda()
    if "ISOMT_START" in os.environ:  # set by profiles/slurm/submit.sh
        die_with_parent()  # on SIGTERM it would wait for its jobs, with its successor's lock
    command = snakemake_command(arguments)
    os.execv(command[0], command)


@app.command(hidden=True)
def sbatch_options() -> None:
    """For profiles/slurm/submit.sh: the site's settings for the job that runs Snakemake."""
    from isomt.launch.resources import driver_request
    from isomt.study.config.loading import load_site

    site = load_site()
    print(*driver_request(site).sbatch_options(site.queue("cpu")), sep="\n")


def main() -> None:
    with exit_on_error():
        app()
