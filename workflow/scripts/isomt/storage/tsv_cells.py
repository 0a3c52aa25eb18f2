"""The cells of our TSV files. An apostrophe keeps a spreadsheet from running text as a formula.

=1+1  ->  '=1+1        '=1+1  ->  ''=1+1        -0.5  ->  -0.5
"""

import re
from typing import Any

# Text that has such a mark already gets a second, so that reading can always take one off.
_FORMULA = r"'*\s*[-+=@－＋＝＠]"
_NUMBER = r"[-+]?(([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?|inf)\Z"
_NEEDS_MARK = re.compile(f"(?!{_NUMBER}){_FORMULA}")
TEXT_MARK = re.compile(f"^'(?={_FORMULA})")


def marked(cell: Any) -> Any:
    return f"'{cell}" if cell is not None and _NEEDS_MARK.match(str(cell)) else cell


def unmarked(cell: Any) -> Any:
    return TEXT_MARK.sub("", cell) if isinstance(cell, str) else cell
