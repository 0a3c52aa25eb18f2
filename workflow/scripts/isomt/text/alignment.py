"""The rows of two aligned files."""

from collections.abc import Iterator
from itertools import zip_longest

from isomt.errors import IsomtError
from isomt.specs import Language
from isomt.text.column_names import column_name
from isomt.text.headers import Header
from isomt.text.rows import Row, Sides, Skipped


def _is_header(cells: tuple[str, str], names: list[str], languages: list[Language]) -> bool:
    """Two files may each open with the bare name of their language."""
    named = [column_name(cell, languages) for cell in cells]
    if not all(side.language and (side.is_label or not side.others) for side in named):
        return False
    header = Header(cells, [], languages)
    if header.is_one and header.sides(f"{' and '.join(names)}, line 1") == [1, 0]:
        raise IsomtError(
            f"{' and '.join(names)} open with '{header}', so their sides are swapped. "
            "List the source language's file first."
        )
    return header.is_one


def aligned_rows(
    sides: list[Iterator[str]], names: list[str], languages: list[Language]
) -> Iterator[Row]:
    """One file may end in more blank lines than the other, and in nothing else."""
    first_surplus = line = 0
    surplus_is_blank = True
    for line, (source, target) in enumerate(zip_longest(*sides), 1):
        if source is None or target is None:
            first_surplus = first_surplus or line
            surplus_is_blank = surplus_is_blank and not (source or target or "").strip()
        elif line == 1 and _is_header((source, target), names, languages):
            yield Skipped(line, "header")
        else:
            yield Sides(line, source, target)
    if not surplus_is_blank:
        counts = [first_surplus - 1 if side is None else line for side in (source, target)]
        raise IsomtError(
            f"{names[0]} has {counts[0]} lines but {names[1]} has {counts[1]}. "
            "Aligned files need the same number; one is cut short or out of step."
        )
    if first_surplus:
        yield from (Skipped(blank, "empty_row") for blank in range(first_surplus, line + 1))
