"""The CPU time of `isomt inspect --no-translation`, beside a script that only dumps the states.

    .venv/bin/python benchmarks/inspecting.py SOURCE_FILE GERMAN_FILE

Both read the first 200 lines with t5-small, which `make test` leaves in cache/huggingface.
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np

from processes import run
from synthetic_text import ROOT

MODEL, LINES = ROOT / "cache/huggingface/google-t5--t5-small", 200
_PLAIN_SCRIPT = """
import sys, numpy, torch, transformers
folder, source, target, count = sys.argv[1:]
sources, targets = (open(name).read().splitlines()[: int(count)] for name in (source, target))
tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
model, means = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder).eval(), {}
for start in range(0, len(sources), 16):
    asked = ["translate English to German: " + line for line in sources[start : start + 16]]
    answers = targets[start : start + 16]
    batch = tokenizer(asked, text_target=answers, padding=True, return_tensors="pt")
    with torch.no_grad():
        output = model(**batch, output_hidden_states=True)
    for side, mask in (("encoder", batch["attention_mask"]), ("decoder", batch["labels"] != 0)):
        states = torch.stack(output[side + "_hidden_states"], 1)
        shares = mask / mask.sum(1, keepdim=True)
        means.setdefault(side, []).append(torch.einsum("sltd,st->sld", states, shares))
numpy.savez("plain.npz", **{side: torch.cat(parts).numpy() for side, parts in means.items()})
"""


def main(source: Path, target: Path) -> None:
    as_a_user = {key: value for key, value in os.environ.items() if "BYTECODE" not in key}
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "cache").symlink_to(ROOT / "cache")
        options = {"cwd": scratch, "env": as_a_user | {"OMP_NUM_THREADS": "1"}}
        python = ROOT / "cache/envs/by-name/transformers/bin/python"
        plain = run(python, "-c", _PLAIN_SCRIPT, MODEL, source, target, str(LINES), **options)
        command = [Path(sys.executable).with_name("isomt"), "inspect", MODEL, "--no-translation"]
        command += [f"en={source}", f"de={target}", f"--max-lines={LINES}", "--device=cpu"]
        ours = run(*command, **options)
        theirs = np.load(Path(scratch, "plain.npz"))
        dumped = np.load(next(Path(scratch).glob("results/*/features/**/en-de.npz")))
        apart = max(
            (abs(dumped[side] - states).max(axis=2) / abs(states).max(axis=2)).max()
            for side, states in theirs.items()
        )
    times = f"plain {plain.cpu_seconds:.1f} CPU s\tisomt {ours.cpu_seconds:.1f} CPU s"
    ratio = f"{ours.cpu_seconds / plain.cpu_seconds:.2f} times as long"
    print(f"inspecting\t{times}\t{ratio}\tstates within {apart:.0e} of their largest")


if __name__ == "__main__":
    main(*(Path(name).resolve() for name in sys.argv[1:]))
