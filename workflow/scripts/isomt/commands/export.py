"""`isomt export`: a study for a co-author, or one model that stands alone."""

import sys
import tarfile
from pathlib import Path

from isomt.errors import IsomtError
from isomt.jobs.receipts import FOLDER, Receipts
from isomt.launch.function_in_env import start_in_env
from isomt.storage.files import read_json, read_tsv, whole_file
from isomt.study.config.loading import load_study
from isomt.study.plan.layout import layout_of
from isomt.study.plan.model import ENVS
from isomt.study.stored_results import ARCHIVE, load
from isomt.translation.stored_model import StoredModel

_RESULTS = ("report.html", "*.tsv", "tables", "figures", "provenance", FOLDER)
_EVALUATION_SETS = ("corpora/*/*/dev.tsv.zst", "corpora/*/*/test.tsv.zst", "corpora/*/*/documents")


def _without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def _may_hold_text(provenance: Path) -> bool:
    """The last start counts as the last whole run does, since it may have built just the report."""
    last_start = read_tsv(provenance / "runs.tsv")[-1]["config_digest"]
    configs = (provenance / "config.json", provenance / f"configs/{last_start}.json")
    # The config of a study from isomt 0.2.0 has no `report`.
    return all(read_json(config).get("report", {}).get("text", True) for config in configs)


def _export_study(folder: Path, output: Path, with_features: bool) -> None:
    if not output.name.endswith(ARCHIVE):
        raise IsomtError(f"A study is exported as one file, so let {output} end in {ARCHIVE}.")
    load(folder).require_current()
    if changed := next(Receipts(folder).changes_behind(folder / "report.html"), None):
        raise IsomtError(f"The report is out of date: {changed} has changed. Run the study again.")
    patterns = list(_RESULTS)
    if _may_hold_text(folder / "provenance"):
        patterns += ["audit", *(_EVALUATION_SETS if with_features else ())]
    patterns += ["features"] if with_features else []
    with (
        whole_file(output) as file,
        tarfile.open(fileobj=file, mode="w:gz", dereference=True) as archive,
    ):
        for path in sorted(path for pattern in patterns for path in folder.glob(pattern)):
            archive.add(
                path, folder.absolute().name / path.relative_to(folder), filter=_without_owner
            )


def _export_model(folder: Path, output: Path) -> None:
    stored = StoredModel.open(folder)
    stored.require_as_described()
    arguments = {"stored": stored, "output": output}
    job = start_in_env(
        ENVS[stored.model.card.kind], "cpu", "translation.serving:export_model", arguments
    )
    if job.wait():
        sys.exit(job.returncode)


def export(source: Path, output: Path, with_features: bool) -> None:
    if output.exists():
        raise IsomtError(f"{output} exists already. Choose another name, or remove it.")
    if source.is_file():
        source = Path(layout_of(load_study([source]).name).root)
    if (source / "provenance").is_dir():
        _export_study(source, output, with_features)
    elif with_features:
        raise IsomtError(
            f"--features works only when a whole study is exported, and {source} is not a study's "
            "folder. Leave --features out to export a model."
        )
    else:
        _export_model(source, output)
    print(f"Wrote {output}.")
