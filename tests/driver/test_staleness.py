"""What must rerun the cheap jobs, and what a run may claim of its config."""

import re
import shutil

import grimp
import pytest

from isomt.installation import code_digests
from isomt.installation.paths import PACKAGE, RESOURCES
from isomt.launch.history import History
from isomt.storage.files import read_json, read_tsv, write_json
from isomt.study.config.loading import load_study
from support.text import ROOT

MODULES = {
    "geometry": "analyses.geometry",
    "interventions": "analyses.intervention",
    "quality": "analyses.quality",
    "bits": "analyses.likelihood",
    "report": "report.page.writing",
}
ALL = list(MODULES)


@pytest.fixture
def digests(tmp_path, monkeypatch):
    shutil.copytree(PACKAGE, tmp_path / "isomt", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(RESOURCES, tmp_path / "resources", ignore=shutil.ignore_patterns("corpora"))
    monkeypatch.setattr(code_digests, "PACKAGE", tmp_path / "isomt")
    monkeypatch.setattr(code_digests, "RESOURCES", tmp_path / "resources")

    def afresh():
        code_digests._used_by.cache_clear()
        return {job: code_digests.code_digest.__wrapped__(name) for job, name in MODULES.items()}

    return afresh


@pytest.mark.parametrize(
    ("edited", "stale"),
    [
        ("isomt/storage/columns.py", ALL),
        ("isomt/geometry/scores.py", ALL),
        ("isomt/geometry/metrics/new.py", ALL),
        ("isomt/quality/metrics/chrf.py", ["interventions", "quality", "report"]),
        ("isomt/analyses/likelihood.py", ["bits", "report"]),
        ("isomt/report/page/page.css", ["report"]),
        ("resources/paper-results.tsv", ["report"]),
        ("resources/paper-design.json", ["report"]),
        ("isomt/translation/training/loop.py", []),
        ("isomt/report/.claims.py.swp", []),
        ("isomt/inference/claims.py~", []),
        ("isomt/geometry/metrics/.#spread.py", []),
    ],
)
def test_an_edit_reruns_what_can_reach_it(digests, tmp_path, edited, stale):
    before = digests()
    with (tmp_path / edited).open("ab") as file:
        file.write(b"\xff\n")
    assert [job for job, digest in digests().items() if digest != before[job]] == stale


@pytest.mark.parametrize("module", MODULES.values())
def test_the_digest_covers_all_that_a_job_imports(module):
    imported = grimp.build_graph("isomt", cache_dir=None).find_upstream_modules(f"isomt.{module}")
    covered = {
        ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
        for path in code_digests.files_behind(module)
        if path.suffix == ".py"
    }
    assert imported and imported <= covered


def test_a_new_pin_reruns_a_costly_job_only_if_it_computes(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "envs", tmp_path / "envs")
    monkeypatch.setattr(code_digests, "WORKFLOW_ROOT", tmp_path)
    env, pins = tmp_path / "envs/fairseq.yaml", code_digests.pins_digest.__wrapped__

    def changes_after_another(package):
        before = pins("fairseq", False), pins("fairseq", True)
        env.write_text(re.sub(rf"- {package}=+", r"\g<0>9", env.read_text()))
        return pins("fairseq", False) != before[0], pins("fairseq", True) != before[1]

    assert changes_after_another("sacrebleu") == (True, False)
    assert changes_after_another("fairseq") == (True, True)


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
    history(2).note_all_results_built()
    assert beam_in(provenance / "config.json") == 2


def test_a_key_that_is_newer_than_the_stored_config_is_no_change(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    history(5).note_start(["all"])
    stored = read_json(path := next(tmp_path.glob("results/paper/provenance/configs/*.json")))
    del stored["experiments"]["ted"]["analyses"], stored["recipes"]["base"]["isotropy_weight"]
    write_json(path, stored)
    history(5).note_start(["all"])
    assert capsys.readouterr().err == ""
