"""Build hook: put the whole workflow inside the wheel, as isomt/bundle/."""

from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

BUNDLED = ("Snakefile", "workflow", "envs", "config", "profiles", "resources")


class BundleWorkflow(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        build_data["force_include"] |= {name: f"isomt/bundle/{name}" for name in BUNDLED}
