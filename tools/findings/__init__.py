"""The numbers and the figure of docs/findings.md, from the metrics that are committed beside it."""

from pathlib import Path

DOCS = Path(__file__).resolve().parents[2] / "docs"
