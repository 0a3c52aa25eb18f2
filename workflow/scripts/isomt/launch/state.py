"""Our own folder inside Snakemake's, for what lives and dies with its records."""

from pathlib import Path

STATE = Path(".snakemake/isomt")
