"""The examples of docs/architecture.md, as a reader would copy them."""

import re

from support.text import ROOT

_BLOCKS = re.findall(
    r"```python\n# (.*?)\n(.*?)```", (ROOT / "docs/architecture.md").read_text(), re.S
)
FILES = {place: code for place, code in _BLOCKS if place.startswith("workflow/")}
(CONTROL,) = (code for place, code in _BLOCKS if place.startswith("Among CONTROLS"))


def add_examples(project):
    for place, code in FILES.items():
        (project.folder / place).write_text(code)
    last = '        Variant("untrained"'
    project.edit("workflow/scripts/isomt/study/variants.py", last, f"        {CONTROL}{last}")
