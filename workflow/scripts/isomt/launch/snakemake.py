"""The command that runs this workflow in the current folder."""

import argparse
import sys

from snakemake.cli import get_argument_parser

from isomt.installation.paths import WORKFLOW_ROOT
from isomt.launch.conda import install_conda
from isomt.launch.scratch import link_to_scratch
from isomt.study.config.loading import load_site

_STARTS_NO_JOB = ("dryrun", "dag", "d3dag", "rulegraph", "filegraph", "lint")
_SAYS_WHERE_TO_RUN = ("cores", "jobs", "profile", "executor")


def _parsed(arguments: list[str]) -> argparse.Namespace:
    # A plugin's flags are among the unknown ones.
    known: argparse.Namespace = get_argument_parser().parse_known_args(arguments)[0]
    return known


def _may_start_jobs(arguments: list[str]) -> bool:
    parsed = _parsed(arguments)
    return not any(getattr(parsed, option) for option in _STARTS_NO_JOB)


def snakemake_command(arguments: list[str]) -> list[str]:
    """On all cores of this machine, unless the arguments say otherwise."""
    parsed = _parsed(arguments)
    says_where = any(getattr(parsed, option) for option in _SAYS_WHERE_TO_RUN)
    workflow = ["--snakefile", str(WORKFLOW_ROOT / "Snakefile")]
    cores = [] if says_where else ["--cores", "all"]
    return [sys.executable, "-m", "snakemake", *workflow, *cores, *arguments]


def prepared_command(arguments: list[str]) -> list[str]:
    """With conda installed, if any job may start."""
    if _may_start_jobs(arguments):
        link_to_scratch(load_site())
        install_conda()
    return snakemake_command(arguments)
