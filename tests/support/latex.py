"""Tables and figures in a document with the measures of ACL's style."""

import re
import shutil
import subprocess

import pytest

needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")

_START = r"""\documentclass[11pt,twocolumn]{article}
\usepackage[a4paper,margin=2.5cm,columnsep=0.6cm]{geometry}
\usepackage{booktabs,graphicx}
\begin{document}
"""


def inches(pdf):
    box = re.search(rb"/MediaBox \[ ?0 0 ([\d.]+) ([\d.]+)", pdf.read_bytes())
    return [round(float(points) / 72, 2) for points in box.groups()]


def _float_of(figure):
    """At its own size, so that its text is as large as it was drawn."""
    kind = {3.03: "figure", 6.3: "figure*"}[inches(figure)[0]]
    caption = rf"\caption{{\detokenize{{{figure.stem}}}}}".replace("_", " ")
    return rf"\begin{{{kind}}}[tp]\includegraphics{{{figure.name}}}{caption}\end{{{kind}}}"


def compile_in_two_columns(tables, figures, folder):
    for figure in figures:
        shutil.copy(figure, folder)
    body = [*(table.read_text() for table in tables), *map(_float_of, figures)]
    (folder / "all.tex").write_text(_START + "\n".join([*body, r"\end{document}"]))
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "all.tex"]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert result.returncode == 0, result.stdout[-3000:]
    assert re.findall(r"Overfull.*|Float too large.*", result.stdout) == []


def compile_study(results, folder):
    files = (sorted(results.glob(pattern)) for pattern in ("tables/*.tex", "figures/*.pdf"))
    compile_in_two_columns(*files, folder)
