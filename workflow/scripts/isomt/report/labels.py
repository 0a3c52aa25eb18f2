"""An experiment as tables and figures call it."""

from collections.abc import Mapping


def labelled(setting: str, labels: Mapping[str, str]) -> str:
    """An imported model's name follows its experiment's after a colon."""
    experiment, colon, model = setting.partition(": ")
    return f"{labels.get(experiment, experiment)}{colon}{model}"
