"""What a reader must know, from any stage to the console, `isomt status` and the report.

A job calls `note`, `warn` or `alarm`. Its findings are kept in a file of their own, until that job
runs again. `collect` reads those of all the jobs that the study still has.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from isomt.jobs.messages import say
from isomt.storage.digests import digest
from isomt.storage.files import read_json, remove, write_json

FOLDER = "findings"  # in the study's
COLUMNS = ("stage", "subject", "severity", "message")
SEVERITIES = ("error", "warning", "note")
_MOST_LISTED = 12


@dataclass(frozen=True)
class Finding:
    stage: str
    subject: str  # a file, a pair, a model
    severity: str
    message: str  # what is the matter, and its remedy

    def __str__(self) -> str:
        return f"{self.severity.title()}: {self.subject}: {self.message}"


@dataclass
class _JobRecord:
    path: Path
    stage: str
    wildcards: Mapping[str, str]
    findings: list[Finding] = field(default_factory=list)

    def add(self, finding: Finding) -> None:
        self.findings.append(finding)
        listed = list(map(asdict, self.findings))
        write_json(self.path, {"wildcards": self.wildcards, "findings": listed})


_running: list[_JobRecord] = []  # none outside the workflow, where a finding is only printed


@contextmanager
def recording(folder: Path, job: str, stage: str, wildcards: Mapping[str, str]) -> Iterator[None]:
    _running.append(_JobRecord(folder / f"{digest(job)[:20]}.json", stage, wildcards))
    remove(_running[-1].path)
    try:
        yield
    finally:
        _running.pop()


def _raise(severity: str, subject: str, message: str) -> None:
    finding = Finding(_running[-1].stage if _running else "", subject, severity, message)
    say(str(finding))
    if _running:
        _running[-1].add(finding)


def alarm(subject: str, message: str) -> None:
    """A model or a score is missing from the results."""
    _raise("error", subject, message)


def warn(subject: str, message: str) -> None:
    """A result may mislead."""
    _raise("warning", subject, message)


def note(subject: str, message: str) -> None:
    """The workflow did something that nobody asked for, and that needs no action."""
    _raise("note", subject, message)


def quoted(sentence: str) -> str:
    """The start of some corpus text for a message, in a form that `without_quoted` can find."""
    return f" (“{sentence[:60].replace('”', chr(34))}”)"


def without_quoted(finding: Finding) -> Finding:
    return replace(finding, message=re.sub(r" \(“[^”]*”\)", "", finding.message))


def collect(folder: Path, planned: Mapping[str, Collection[str]]) -> list[Finding]:
    """Each once, the gravest first. `planned` has the values that some wildcards take today."""
    found = set()
    for record in map(read_json, folder.glob("[!.]*.json")):
        wildcards = record["wildcards"]
        if all(wildcards[name] in planned[name] for name in wildcards.keys() & planned.keys()):
            found |= {Finding(**fields) for fields in record["findings"]}
    return sorted(found, key=lambda entry: (SEVERITIES.index(entry.severity), str(entry)))


def in_brief(findings: list[Finding], table: str) -> str:
    """For a terminal. `table` is the file that has them all."""
    if not findings:
        return ""
    lines = [f"Findings ({len(findings)}):", *(f"- {entry}" for entry in findings[:_MOST_LISTED])]
    if further := findings[_MOST_LISTED:]:
        lines.append(f"- and {len(further)} more, in {table}")
    return "\n".join(lines)
