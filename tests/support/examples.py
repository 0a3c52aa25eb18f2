"""The examples of the docs, as a reader would copy them."""

import re

from support.text import ROOT

_PAGE = (ROOT / "docs/extending.md").read_text()
FILES = dict(re.findall(r"```python\n# (workflow/.*?)\n(.*?)```", _PAGE, re.S))
(CONTROL,) = re.findall(r"```python\n(Variant.*)", _PAGE)
(USER_MODEL,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/variants.md").read_text(), re.S)


def add_examples(project):
    for place, code in FILES.items():
        (project.folder / place).write_text(code)
    (project.folder / "my_models").mkdir()
    (project.folder / "my_models/__init__.py").write_text(USER_MODEL)
    last = '        Variant("untrained"'
    project.edit("workflow/scripts/isomt/study/variants.py", last, f"        {CONTROL},\n{last}")
