"""What must rerun the cheap jobs, and what a run may claim of its config."""

import shutil

import grimp
import pytest

from isomt.errors import IsomtError
from isomt.installation import PACKAGE, RESOURCES
from isomt.launch import code_digests
from isomt.launch.history import History
from isomt.storage.files import read_json, read_tsv, remove, write_json
from isomt.study.config.loading import load_study
from support.text import ROOT


@pytest.fixture
def digests(tmp_path, monkeypatch):
    shutil.copytree(PACKAGE, tmp_path / "isomt")
    shutil.copytree(RESOURCES, tmp_path / "resources", ignore=shutil.ignore_patterns("corpora"))
    monkeypatch.setattr(code_digests, "PACKAGE", tmp_path / "isomt")
    monkeypatch.setattr(code_digests, "RESOURCES", tmp_path / "resources")
    return lambda: {stage: code_digests.code_digest(stage) for stage in ("geometry", "report")}


@pytest.mark.parametrize(
    ("edited", "stale"),
    [
        ("isomt/storage/columns.py", ["geometry", "report"]),
        ("isomt/geometry/metrics/new.py", ["geometry", "report"]),
        ("isomt/report/page.html", ["report"]),
        ("resources/paper-results.tsv", ["report"]),
        ("resources/paper-design.json", ["report"]),
        ("isomt/translation/translator.py", []),
        ("isomt/report/.claims.py.swp", []),
        ("isomt/report/claims.py~", []),
        ("isomt/report/.#claims.py", []),
    ],
)
def test_an_edit_reruns_what_can_reach_it(digests, tmp_path, edited, stale):
    before = digests()
    with (tmp_path / edited).open("ab") as file:
        file.write(b"\xff\n")
    assert [stage for stage, digest in digests().items() if digest != before[stage]] == stale


@pytest.mark.parametrize("stage", ["geometry", "report"])
def test_the_digest_covers_all_that_a_stage_imports(stage):
    imported = grimp.build_graph("isomt", cache_dir=None).find_upstream_modules(
        f"isomt.{stage}", True
    )
    covered = {
        ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
        for path in code_digests.files_behind(stage)
        if path.suffix == ".py"
    }
    assert imported and imported <= covered


def history(beam):
    return History(
        load_study([ROOT / "config/config.yaml"], {"experiments": {"ted": {"beam": beam}}})
    )


def beam_in(config):
    return read_json(config)["experiments"]["ted"]["beam"]


def test_only_a_whole_run_speaks_for_all_results(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".snakemake/isomt").mkdir(parents=True)
    provenance = tmp_path / "results/paper/provenance"
    history(5).note_start(["all"])
    history(2).note_start(["table3"])
    assert beam_in(provenance / "config.json") == 5
    starts = {
        start["targets"]: beam_in(provenance / f"configs/{start['config_digest']}.json")
        for start in read_tsv(provenance / "runs.tsv")
    }
    assert starts == {"all": 5, "table3": 2}
    remove(tmp_path / ".snakemake")
    for beam in (5, 2):  # some results are of each
        with pytest.raises(IsomtError, match=r"experiments\.ted\.beam"):
            history(beam).refuse_edits_that_would_go_unnoticed()
    history(2).note_all_results_built()
    assert beam_in(provenance / "config.json") == 2


def test_a_key_that_is_newer_than_the_stored_config_is_no_change(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    history(5).note_all_results_built()
    stored = read_json(path := tmp_path / "results/paper/provenance/config.json")
    del stored["experiments"]["ted"]["analyses"], stored["recipes"]["base"]["isotropy_weight"]
    write_json(path, stored)
    history(5).refuse_edits_that_would_go_unnoticed()
    history(5).note_start(["all"])
    assert capsys.readouterr().err == ""
