"""Importing PyTorch or seaborn, which is most of a short job."""

import gc
from importlib import import_module
from typing import Any


def import_heavy(module: str) -> Any:
    """The collector would walk their million objects again and again, and once more at exit."""
    gc.disable()
    try:
        return import_module(module)
    finally:
        gc.freeze()
        gc.enable()
