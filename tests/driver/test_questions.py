"""The file of questions, and the command that answers them."""

import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from isomt.errors import IsomtError
from isomt.study.config.loading import load_questions
from support.seed_scores import DECODER_GAPS, metrics_rows, saved
from support.text import ROOT


@pytest.mark.parametrize(
    ("contrasts", "message"),
    [
        ("{a: {of: {sytem: bi}}}", "contrasts.a.of.sytem: unknown key 'sytem'; did you mean 'sy"),
        ("{a: {of: {seed: 1}}}", "contrasts.a.of.seed: unknown key"),
        ("{a: {of: {layer: last}}}", "contrasts.a.of.layer: Input should be a valid integer"),
        ("{a: {of: {}}, b: {of: {contrast: a, side: encoder}}}", "but not both"),
        ("{a: {of: {}}, b: {of: a, minus: {}}}", "must both name a contrast, or neither"),
        ("{a: {of: {}}, b: {where: {pair: en-de}, of: a}}", "cannot change the rows of a"),
        ("{a: {of: b}, b: {of: {}}}", "contrasts.a.of: unknown earlier contrast 'b'"),
        ("{a: {of: {}, expect: above}}", "contrasts.a.expect: only a difference can be tested"),
        ("{a: {of: {}, minus: {}, expect: abov}}", "did you mean 'above'"),
        ("{a: {of: {}}}\n- ask: Again\n  contrasts: {a: {of: {}}}", "has a contrast of this name"),
    ],
)
def test_a_fault_is_named_by_its_key(tmp_path, contrasts, message):
    (path := tmp_path / "q.yaml").write_text(f"questions:\n- ask: Why\n  contrasts: {contrasts}")
    with pytest.raises(IsomtError, match=re.escape(message)):
        load_questions(path)


@pytest.mark.slow
def test_the_manuals_example_runs_on_a_folder_and_a_file(tmp_path):
    example = re.search("```yaml\n(.*?)```", (ROOT / "docs/questions.md").read_text(), re.DOTALL)
    (tmp_path / "questions.yaml").write_text(example[1])
    (tmp_path / "my study").mkdir()
    saved(metrics_rows([9, 10]), tmp_path / "my study/metrics.tsv")
    saved(metrics_rows([11, 12]), tmp_path / "laptop.tsv")
    words = ["answer", "questions.yaml", "my study", "laptop.tsv", "--to", "out"]
    command = [Path(sys.executable).with_name("isomt"), *words]
    ended = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    assert "0.020 0.030 0.050 0.070" in ended.stdout
    (note,) = ended.stderr.splitlines()
    assert "change: unknown variant 'decoder-tag'" in note
    suffixes = {path.suffix for path in (tmp_path / "out").iterdir()}
    assert suffixes == {".md", ".tex", ".tsv", ".png", ".pdf"}
    table = pd.read_csv(tmp_path / "out/answers.tsv", sep="\t", index_col="contrast")
    assert table.at["decoder-gap", "effect"] == pytest.approx(sum(DECODER_GAPS.values()) / 4)
