"""An experiment as tables and figures call it."""

import re
from collections.abc import Mapping


def labelled(setting: str, labels: Mapping[str, str]) -> str:
    """An imported model's name follows its experiment's after a colon."""
    experiment, colon, model = setting.partition(": ")
    return f"{labels.get(experiment, experiment)}{colon}{model}"


def with_labels(name: str, labels: Mapping[str, str]) -> str:
    """For a name that starts with an experiment's, as a model's path or `small vs large` does."""
    return re.sub(r"(?:^|(?<= vs ))[\w-]+", lambda word: labels.get(word[0], word[0]), name)
