"""`isomt clean`."""

from contextlib import ExitStack
from pathlib import Path

from boltons.strutils import bytes2human

from isomt.errors import IsomtError
from isomt.launch.recovery import nothing_running
from isomt.storage.files import remove
from isomt.study.config.loading import load_study
from isomt.study.plan.plan import Plan
from isomt.study.unneeded import unneeded, unsettled_models


def _size(folder: Path) -> int:
    return sum(path.lstat().st_size for path in folder.rglob("*") if not path.is_dir())


def _remove_entry(folder: Path) -> None:
    """Under another name, so that an interruption leaves no half entry that looks finished."""
    remove(folder.rename(folder.with_name(f"deleting-{folder.name}")))


def clean_study(configs: list[Path], delete: bool) -> None:
    plan = Plan(load_study(configs))
    if not Path(plan.layout.root).is_dir():
        raise IsomtError(f"There is no {plan.layout.root}, so there is nothing to clean.")
    with ExitStack() as stack:
        if delete:
            stack.enter_context(nothing_running(plan.study.name, Path(plan.layout.store)))
        unsettled = unsettled_models(plan)
        sizes = {folder: _size(folder) for folder in unneeded(plan, with_store=not unsettled)}
        for folder, size in sizes.items():
            print(f"{bytes2human(size):>6}  {folder}")
            if delete:
                _remove_entry(folder)
    total = f"{bytes2human(sum(sizes.values()))} in {len(sizes):,} folders"
    if not sizes:
        print("Nothing can be deleted.")
    else:
        print(f"Deleted {total}." if delete else f"{total}. To delete them, add --delete.")
    if unsettled:
        print(
            f"The store is left whole, since {len(unsettled)} models, such as {unsettled[0]}, have "
            "yet to be trained and may need any of it. Run the study first."
        )
