"""The command that runs this workflow in the current folder."""

import sys

from isomt.files import WORKFLOW_ROOT


def snakemake_command(arguments: list[str]) -> list[str]:
    return [
        sys.executable,
        "-m",
        "snakemake",
        "--snakefile",
        str(WORKFLOW_ROOT / "Snakefile"),
        *arguments,
    ]
