import pytest

from isomt.corpus.lines import Tally
from isomt.corpus.reading import read_source
from isomt.specs import Reading
from isomt.study.loading import load_study
from isomt.study.plan import Plan
from support.text import EN, ROOT, RU, as_tsv, clean_pairs


@pytest.mark.parametrize("name", ["config", "demo", "mini", "mini-controls"])
def test_the_overlay_keeps_every_source_and_output_and_cuts_all_short(name, monkeypatch):
    monkeypatch.chdir(ROOT)
    own = ROOT / f"config/{name}.yaml"
    whole, short = (Plan(load_study(it)) for it in ([own], [own, ROOT / "config/rehearsal.yaml"]))
    assert short.study.name == f"{whole.study.name}-rehearsal"
    assert short.models.models.keys() == whole.models.models.keys()
    assert short.corpora.all_downloads == whole.corpora.all_downloads
    assert short.targets.keys() >= whole.targets.keys() and short.envs == whole.envs
    assert {short.models.training(model).max_updates for model in short.models.trained} <= {0, 20}
    assert {part.source.max_lines for part in short.corpora.used_parts} == {100, 5000}
    assert not short.study.comparable_with_paper


def test_max_lines_reads_no_further(tmp_path):
    pairs = clean_pairs("train", "ru", 9)
    (tmp_path / "text.tsv").write_text(as_tsv(pairs))
    reading = Reading("tsv", [EN, RU], max_lines=4)
    assert list(read_source([tmp_path / "text.tsv"], reading, Tally())) == pairs[:4]
