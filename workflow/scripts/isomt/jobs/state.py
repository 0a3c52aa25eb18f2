"""Our own folder inside Snakemake's, for what may be lost without harm."""

from pathlib import Path

STATE = Path(".snakemake/isomt")
