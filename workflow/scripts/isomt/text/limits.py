"""The limits past which a file is no corpus, and would only keep its reader busy."""

from isomt.errors import IsomtError

MAX_COLUMNS = 16_384  # a spreadsheet's width, to which some pad every row
_MAX_INFLATION = 500
_MAX_LINES_A_BYTE = 10  # empty lines take time too
_ALWAYS_READ_CHARACTERS = 4_000_000
_ALWAYS_READ_LINES = 100_000


def too_wide(where: str) -> IsomtError:
    return IsomtError(
        f"{where}: there are over {MAX_COLUMNS:,} columns, the limit for a table. Check that this "
        "is the right file, and remove that row or the columns that you do not need."
    )


def refuse_inflation(characters: int, lines: int, packed_bytes: int, name: str) -> None:
    if characters > max(_ALWAYS_READ_CHARACTERS, _MAX_INFLATION * packed_bytes):
        limit = f"{_MAX_INFLATION} times its size"
    elif lines > max(_ALWAYS_READ_LINES, _MAX_LINES_A_BYTE * packed_bytes):
        limit = f"{_MAX_LINES_A_BYTE} lines for each of its bytes"
    else:
        return
    raise IsomtError(
        f"{name} unpacks to over {limit}, the limit for compressed text, so it is nearly all "
        "repetition. If that is meant, give the unpacked file."
    )
