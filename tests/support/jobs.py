"""A job as a process of its own, started as a rule starts it."""

import json
import subprocess
import tempfile

from isomt.specs import canonical
from support.text import ROOT


def start_job(python, function, arguments, **options):
    command = [python, ROOT / "workflow/scripts/run_job.py", function]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, **options}
    with tempfile.TemporaryFile("w+") as given:
        json.dump([{"function": function, "arguments": canonical(arguments)}], given, default=str)
        given.seek(0)
        return subprocess.Popen(command, stdin=given, text=True, **options)
