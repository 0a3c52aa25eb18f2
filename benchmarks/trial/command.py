"""The trial's options, its refusals, and its exit status."""

import argparse
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

from isomt.errors import IsomtError
from isomt.storage.files import write_text
from trial.calls import SECONDS_TO_SAVE, Call
from trial.corpus import require_files
from trial.pieces import pieces
from trial.state import Trial, one_call_at_a_time
from trial.table import table

CALL_AGAIN = os.EX_TEMPFAIL
_REHEARSAL_ENVIRONMENT = {"CUDA_VISIBLE_DEVICES": "", "PYTHONDONTWRITEBYTECODE": "1"}
# In a process apart, so that the call itself holds none of the GPU's memory.
_PROBE = (
    "import torch; print(torch.__version__); "
    "print(torch.cuda.get_device_name() if torch.cuda.is_available() else '')"
)


def _positive(text: str) -> float:
    if not 0 < float(text) < float("inf"):
        raise argparse.ArgumentTypeError("it must be above 0")
    return float(text)


def parser_for(description: str, kit: Path) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    add = parser.add_argument
    add("--rehearse", action="store_true", help="run every piece on the CPU, shrunk")
    add("--multi30k", type=Path, default=kit / "multi30k", help="the folder of Multi30k's files")
    add("--folder", type=Path, help="for the state and the logs (default: results/gpu-trial)")
    add("--minutes", type=_positive, default=25, help="for all pieces together (default: 25)")
    add("--call-minutes", type=_positive, default=9, help="for this call (default: 9)")
    add("--retry", action="store_true", help="run the failed pieces again")
    return parser


def _machine(rehearse: bool, environment: dict[str, str]) -> str:
    probe = subprocess.run(
        [sys.executable, "-c", _PROBE], env=os.environ | environment, capture_output=True, text=True
    )
    if probe.returncode:
        raise IsomtError(f"PyTorch does not start in {sys.executable}:\n{probe.stderr.strip()}")
    version, card = probe.stdout.split("\n")[-3:-1]
    if rehearse:
        return f"REHEARSAL on the CPU, shrunk, with PyTorch {version}: no figure here is a GPU's"
    if not card:
        raise IsomtError(
            f"PyTorch {version} sees no GPU. To try the pieces on the CPU, add --rehearse."
        )
    return f"GPU trial on {card}, with PyTorch {version}"


def call_once(options: argparse.Namespace, root: Path, import_path: list[Path]) -> int:
    deadline = time.monotonic() + 60 * options.call_minutes - SECONDS_TO_SAVE
    searched = [*map(str, import_path), os.environ.get("PYTHONPATH")]
    environment = {
        "PYTHONPATH": os.pathsep.join(filter(None, searched)),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",  # the host's plugins may not suit the kit's pytest
        "PYTHONUNBUFFERED": "1",  # or a piece that is stopped would leave an empty log
        "OMP_NUM_THREADS": "1",
        **(_REHEARSAL_ENVIRONMENT if options.rehearse else {"ISOMT_REAL_GPU": "1"}),
    }
    machine = _machine(options.rehearse, environment)
    require_files(options.multi30k)
    name = "gpu-trial-rehearsal" if options.rehearse else "gpu-trial"
    folder = options.folder or root / "results" / name
    cancelled = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: cancelled.set())
    with one_call_at_a_time(folder):
        listed = pieces(folder, options.multi30k, options.rehearse, 60 * options.minutes)
        trial = Trial(folder, machine, listed)
        if options.retry:
            trial.forget_failures()
        trial.save()
        Call(trial, deadline, cancelled.is_set, environment).run()
        write_text(folder / "table.md", text := table(trial))
    print(text, end="")
    return CALL_AGAIN if trial.to_do() else int(any(map(trial.has_failed, listed)))
