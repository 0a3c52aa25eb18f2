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
from isomt.errors import IsomtError
from isomt.installation import WORKFLOW_ROOT
from isomt.launch.state import STATE
from isomt.specs import Json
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
        # Lives and dies with Snakemake's records of the parameters behind each result.
        self._tracked = STATE / f"{study.name}.tracked"

    def _starts(self) -> list[dict[str, str]]:
        return read_tsv(self._runs) if self._runs.exists() else []

    def _of_last_start(self) -> Path:
        for start in self._starts()[-1:]:
            kept = Path(self._layout.config_of_run.format(digest=start["config_digest"]))
            if kept.exists():
                return kept
        return self._of_all_results  # version 1 kept that one alone

    def _changes_since(self, earlier: Path) -> list[str]:
        if not earlier.exists():
            return []
        config = read_json(earlier)
        with suppress(ValidationError):  # gives keys that are newer than the file their defaults
            config = Study.model_validate(config).model_dump(mode="json")
        return changed_keys(with_addresses(shown, config), self._config)

    def refuse_edits_that_would_go_unnoticed(self) -> None:
        if self._tracked.exists():
            return
        changes = self._changes_since(self._of_all_results) + self._changes_since(
            self._of_last_start()
        )
        if keys := [key for key in dict.fromkeys(changes) if key != "device"]:
            root = self._layout.root
            raise IsomtError(
                f"The config has changed since {root}/ was built ({', '.join(keys)}), and the "
                ".snakemake/ that built it is gone, so stale results would be kept. Bring that "
                f"folder back, undo the change, or delete all in {root}/ except store/; the rest "
                "is then rebuilt, and no stored model is trained again."
            )

    def _keep(self, config: Json) -> str:
        name = digest(config)[:16]
        write_json(Path(self._layout.config_of_run.format(digest=name)), config)
        return name

    def note_start(self, targets: list[str]) -> None:
        if changes := self._changes_since(self._of_last_start()):
            print(
                f"The config has changed since the last run: {', '.join(changes)}", file=sys.stderr
            )
        if not self._of_all_results.exists():
            self._tracked.touch()
            write_json(self._of_all_results, self._config)
        self._keep(read_json(self._of_all_results))
        start = {
            "started": datetime.now(timezone.utc).isoformat(timespec="seconds"),
            "isomt": version("isomt"),
            "snakemake": version("snakemake"),
            "commit": _commit(),
            "config_digest": self._keep(self._config),
            "targets": " ".join(targets),
        }
        write_tsv(self._runs, list(start), [*self._starts(), start])

    def note_all_results_built(self) -> None:
        write_json(self._of_all_results, self._config)
