"""Where the package and its workflow lie."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
# The folder with the Snakefile: inside the package when installed from a wheel.
WORKFLOW_ROOT = PACKAGE / "bundle" if (PACKAGE / "bundle").is_dir() else PACKAGE.parents[2]
RESOURCES = WORKFLOW_ROOT / "resources"
