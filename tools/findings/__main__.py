"""Rewrite the tables and the figure of docs/findings.md. Given a run's results, add those first."""

import sys
from pathlib import Path

from findings import DOCS
from findings.collect import collect
from findings.figure import draw
from findings.grid import write_claims
from findings.tables import with_current_tables

for results in sys.argv[1:]:
    collect(Path(results))
write_claims()
page = DOCS / "findings.md"
page.write_text(with_current_tables(page.read_text()))
draw().save(DOCS / "gap/gap.png")
