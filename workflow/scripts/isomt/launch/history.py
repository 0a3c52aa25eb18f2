"""Each start of a study, and the config that it had.

provenance/runs.tsv         a row for each start
provenance/configs/*.json   the configs of those rows
provenance/config.json      that of the last run that built every result; before one, the first
"""

import subprocess
import sys
from contextlib import suppress
from datetime import datetime, timezone
from importlib.metadata import version
from pathlib import Path

from pydantic import ValidationError

from isomt.downloads.addresses import shown, with_addresses
from isomt.installation.paths import WORKFLOW_ROOT
from isomt.storage.digests import digest
from isomt.storage.files import read_json, read_tsv, write_json, write_tsv
from isomt.study.changes import changed_keys
from isomt.study.config.study import Study
from isomt.study.plan.layout import layout_of


def _commit() -> str:
    if not (WORKFLOW_ROOT / ".git").exists():
        return "not a checkout"
    command = ["git", "-C", str(WORKFLOW_ROOT), "describe", "--always", "--dirty", "--abbrev=12"]
    try:
        return subprocess.run(command, capture_output=True, text=True).stdout.strip() or "unknown"
    except FileNotFoundError:
        return "unknown"


class History:
    def __init__(self, study: Study) -> None:
        self._config = with_addresses(shown, study.model_dump(mode="json"))
        self._layout = layout_of(study.name)
        self._of_all_results, self._runs = (
            Path(self._layout.resolved_config),
            Path(self._layout.runs),
        )

    def _starts(self) -> list[dict[str, str]]:
        return read_tsv(self._runs) if self._runs.exists() else []

    def _kept_as(self, config_digest: str) -> Path:
        return Path(self._layout.config_of_run.format(digest=config_digest))

    def _changes_since(self, start: dict[str, str]) -> list[str]:
        if not (earlier := self._kept_as(start["config_digest"])).exists():
            return []
        config = read_json(earlier)
        with suppress(ValidationError):  # gives keys that are newer than the file their defaults
            config = Study.model_validate(config).model_dump(mode="json")
        return changed_keys(with_addresses(shown, config), self._config)

    def note_start(self, targets: list[str]) -> None:
        starts, config_digest = self._starts(), digest(self._config)[:16]
        if starts and (changes := self._changes_since(starts[-1])):
            print(
                f"The config has changed since the last run: {', '.join(changes)}", file=sys.stderr
            )
        if not self._of_all_results.exists():
            write_json(self._of_all_results, self._config)
        write_json(self._kept_as(config_digest), self._config)
        start = {
            "started": datetime.now(timezone.utc).isoformat(timespec="seconds"),
            "isomt": version("isomt"),
            "snakemake": version("snakemake"),
            "commit": _commit(),
            "config_digest": config_digest,
            "targets": " ".join(targets),
        }
        write_tsv(self._runs, list(start), [*starts, start])

    def note_all_results_built(self) -> None:
        write_json(self._of_all_results, self._config)
