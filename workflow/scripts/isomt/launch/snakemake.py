"""The command that runs this workflow in the current folder."""

import os
import re
import sys

from isomt.files import WORKFLOW_ROOT

_SAYS_WHERE_TO_RUN = re.compile(r"-[cje].*|--(cores|jobs|profile|executor)(=.*)?")


def snakemake_command(arguments: list[str]) -> list[str]:
    """On all cores of this machine, unless the arguments say otherwise."""
    says_where = any(map(_SAYS_WHERE_TO_RUN.fullmatch, arguments))
    cores = [] if says_where or "SNAKEMAKE_PROFILE" in os.environ else ["--cores", "all"]
    return [
        sys.executable,
        "-m",
        "snakemake",
        "--snakefile",
        str(WORKFLOW_ROOT / "Snakefile"),
        *cores,
        *arguments,
    ]
