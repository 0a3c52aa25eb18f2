"""Finding what the files of a folder declare, so that a new file needs no entry anywhere else."""

import pkgutil
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any, TypeVar

Declared = TypeVar("Declared")


def instances_in(
    package: str, kind: type[Declared], first: Sequence[str] = ()
) -> dict[str, Declared]:
    """By their `name`. The modules in `first` lead, and the others follow alphabetically."""
    return _declared(package, first, lambda value: isinstance(value, kind))


def subclasses_in(
    package: str, base: type[Declared], first: Sequence[str] = ()
) -> dict[str, type[Declared]]:
    """Those that set a `name`, in the same order."""

    def is_named_subclass(value: Any) -> bool:
        return isinstance(value, type) and base in value.__mro__ and "name" in vars(value)

    return _declared(package, first, is_named_subclass)


def _declared(package: str, first: Sequence[str], wanted: Callable[[Any], bool]) -> dict[str, Any]:
    listed = [module.name for module in pkgutil.iter_modules(import_module(package).__path__)]
    found: dict[str, Any] = {}
    for module_name in dict.fromkeys([*first, *listed]):
        module = import_module(f"{package}.{module_name}")
        for declared in filter(wanted, vars(module).values()):
            if found.setdefault(declared.name, declared) is not declared:
                raise RuntimeError(f"{module.__file__}: the name '{declared.name}' is taken")
    return found
