"""Files that are given as plain text, and are something else."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from isomt.errors import IsomtError
from isomt.text.lines import TextFile

_LINES_TO_INSPECT = 10
_OF_A_DOCUMENT = r"\?xml|!doctype|html|head|body|doc|docs|\w*set|mteval|seg|tmx|xliff|text|url"
_OPENINGS = {
    r"<tmx[\s>].*": "a translation memory. Give it as `tmx`",
    rf"<({_OF_A_DOCUMENT})(\s[^>]*)?>(.*>)?|<(p|s|div)\s+\w+=.*>": (
        "markup (SGML, XML or HTML). Give WMT's sets as `wmt_xml` or `sacrebleu`, a translation "
        "memory as `tmx`, or take the sentences out"
    ),
    r'\[?\s*\{\s*"[^"]*"\s*:.*': "JSON. Give it as `jsonl`, which also reads one array",
}
_LAID_OUT_JSON = re.compile(r'[\[{\s]*\{\s*"[^"]*"\s*:')


def plain_lines(text: TextFile) -> Iterator[str]:
    lines = text.lines()
    start = list(islice(lines, _LINES_TO_INSPECT))
    filled = [line.strip()[:10_000] for line in start if line.strip()]
    first = "".join(filled[:1])
    if first in ("[", "{") and _LAID_OUT_JSON.match(joined := "".join(filled)):
        first = joined
    for opening, kind in _OPENINGS.items():
        if re.fullmatch(opening, first, re.IGNORECASE):
            raise IsomtError(
                f"{text.name} is not plain text but {kind}. It opens with {first!r:.60}"
            )
    return chain(start, lines)
