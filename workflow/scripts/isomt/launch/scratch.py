"""Moving all that is big to a scratch disk. Links keep every path and target the same."""

import os
from pathlib import Path

from isomt.errors import IsomtError
from isomt.study.config.site import Site
from isomt.study.plan.layout import CACHE, RESULTS


def _link(link: Path, target: Path) -> None:
    if link.resolve() == target:
        target.mkdir(parents=True, exist_ok=True)
        return
    if link.is_symlink() or any(not path.is_dir() for path in link.rglob("*")):
        raise IsomtError(
            f"profiles/site.yaml: scratch puts {link} at {target}, but it is at {link.resolve()} "
            f"now. Move what you want to keep to {target}, then remove {link}. Conda environments "
            "cannot be moved, and will be built again."
        )
    for folder in [*sorted(link.rglob("*"), reverse=True), link] if link.exists() else []:
        folder.rmdir()
    target.mkdir(parents=True, exist_ok=True)
    link.parent.mkdir(exist_ok=True)
    link.symlink_to(target)


def link_to_scratch(site: Site, study_name: str | None = None) -> None:
    if site.scratch is None:
        return
    scratch = Path(site.scratch).resolve()
    try:
        _link(Path(CACHE), scratch / CACHE)
        if study_name:
            _link(Path(RESULTS, study_name), scratch / RESULTS / study_name)
        (scratch / "tmp").mkdir(exist_ok=True)
    except OSError as error:
        raise IsomtError(f"profiles/site.yaml: scratch: {error}") from None
    os.environ["TMPDIR"] = str(scratch / "tmp")
    os.environ["PIP_CACHE_DIR"] = str(scratch / CACHE / "pip")
