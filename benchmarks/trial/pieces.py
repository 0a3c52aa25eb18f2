"""The trial's pieces in their order, each with its command and its seconds."""

import sys
from dataclasses import replace
from pathlib import Path

from trial.layout import Layout
from trial.recipe import MODELS
from trial.state import Piece

_ROOT = Path(__file__).resolve().parents[2]
_TRAINING_SECONDS_A_PAIR, _SCORING_SECONDS_A_PAIR = 200, 30


def _python(*words: object) -> list[str]:
    return [sys.executable, *map(str, words)]


def _checks(rehearse: bool) -> list[Piece]:
    tests = _python("-m", "pytest", "-q", _ROOT / "tests/fairseq_env/test_on_gpu.py")
    training = _python(_ROOT / "benchmarks/training.py")
    step_6 = _python(_ROOT / "benchmarks/embedding.py")
    if rehearse:
        tests += ["-k", "fp32 or test_decoding or test_features"]
        step_6 += ["--pairs=10"]
    training += ["demo", "--updates=12"] if rehearse else ["iwslt"]
    return [
        Piece("gpu-tests", tests, 180, r"^(FAILED|ERROR) .*|^\d+ (passed|failed|error).*"),
        Piece("training-benchmark", training, 180, r"^training .*"),
        Piece("step-6-benchmark", step_6, 100, r"^step 6.*"),
    ]


def _group(folder: Path, multi30k: Path, rehearse: bool) -> list[Piece]:
    def step(*words: object) -> list[str]:
        return _python("-m", "trial.group", folder, *words, *["--rehearse"] * rehearse)

    group = [Piece("multi30k", step("prepare", multi30k), 50, r"^en-.*")]
    for model in MODELS:
        training = Piece(
            f"train-{model.name}",
            step("train", model.name),
            _TRAINING_SECONDS_A_PAIR * len(model.pairs),
            r"epoch \d+, update \d+, validation BLEU .*",
            resumes=True,
            needs="multi30k",
        )
        scoring = Piece(
            f"score-{model.name}",
            step("score", model.name),
            _SCORING_SECONDS_A_PAIR * len(model.pairs),
            r"^(checkpoint|en-\w+): .*",
            needs=training.name,
        )
        group += [training, scoring]
    return group


def _decoding(layout: Layout) -> Piece:
    """With a model that has learnt to end its sentences, and so comes after the group."""
    model = MODELS[0]
    given = ["--model", *layout.files(model), "--text", layout.text("test", model.pairs[0])]
    command = _python(_ROOT / "benchmarks/decoding.py", *given)
    return Piece("decoding-benchmark", command, 70, r"^decoding .*", needs=f"score-{model.name}")


def pieces(folder: Path, multi30k: Path, rehearse: bool, seconds: float) -> list[Piece]:
    """With their allowances scaled to add up to `seconds`."""
    listed = [*_checks(rehearse), *_group(folder, multi30k, rehearse), _decoding(Layout(folder))]
    scale = seconds / sum(piece.allowance for piece in listed)
    return [replace(piece, allowance=piece.allowance * scale) for piece in listed]
