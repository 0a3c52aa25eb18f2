"""Build hook: put the whole workflow inside the wheel, as isomt/bundle/."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

FOLDERS = ("workflow", "envs", "config", "profiles", "resources")


class BundleWorkflow(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        root = Path(self.root)
        files = [root / "Snakefile", *(f for name in FOLDERS for f in (root / name).rglob("*"))]
        for file in files:
            if file.is_file() and "__pycache__" not in file.parts:
                target = f"isomt/bundle/{file.relative_to(root).as_posix()}"
                build_data["force_include"][str(file)] = target
