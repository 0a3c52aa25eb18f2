"""A study that a release stored opens whole, and nothing in it is trained again."""

import re
import shutil
import subprocess

import pytest

from isomt.storage.columns import KEY_COLUMNS
from isomt.storage.digests import file_digest
from isomt.storage.files import read_json, remove
from support.project import Project, job_counts
from support.text import ROOT

HALF_TRAINED = "one/ru-zh/main/bi.en-zh/seed1"
FINISHED = ["one/ru-zh/main/multi/seed1", "one/ru-zh/main/bi.en-ru/seed1"]


# Each release's archive, with the update at which its training was killed, and the last one.
RELEASES = {"study.tar.xz": (33, 180), "study-0.2.0.tar.xz": (58, 232)}

# As the changelog says: these count blocks where they counted rows, or pass babble over.
CORRECTED = re.compile(
    r".*_(debiased|low|high)|isoscore_(centred|content|without_length)|probe_accuracy|cka.*"
    "|off_target_rate"
)
DROPPED_FROM_CLAIMS = {"low", "high", "seeds", "seed_low", "seed_high", "independent"}


@pytest.fixture(params=RELEASES)
def archive(request):
    return request.param


@pytest.fixture
def released(archive, tmp_path):
    project = Project.create(tmp_path)
    shutil.rmtree(tmp_path / "my text")
    subprocess.run(["tar", "-C", tmp_path, "-xf", ROOT / "tests/released" / archive], check=True)
    return project


def scores(project):
    rows = project.table("metrics.tsv")
    return {tuple(map(row.get, KEY_COLUMNS)): float(row["value"]) for row in rows}


def is_lasting(path):
    """A training that goes on replaces its saves, and a first epoch's weights with better ones."""
    return not re.fullmatch(
        r"resume-.*|weights-58.pt|progress.json|.snakemake_timestamp", path.name
    )


def files_in(folder):
    return set(filter(is_lasting, folder.rglob("*")))


def stored_results(project):
    results = (path for path in project.results.glob("store/*/*/[rwf]*") if path.is_file())
    return {path: file_digest(path) for path in filter(is_lasting, results)}


def test_the_half_trained_model_resumes_and_every_path_and_score_is_kept(released, archive):
    paths, stored, before = files_in(released.results), stored_results(released), scores(released)
    columns = {path: path.read_text().split("\n")[0] for path in paths if path.suffix == ".tsv"}
    entries = set(released.results.glob("store/*/*"))
    output = released.run()
    jobs = job_counts(output)
    assert jobs["train_model"] == output.count("nothing to train") + 1
    assert set(released.results.glob("store/*/*")) == entries
    killed_at, last_update = RELEASES[archive]
    assert f"resuming from update {killed_at}" in output
    assert read_json(released.folder_of(HALF_TRAINED) / "finished.json")["updates"] == last_update
    assert paths <= files_in(released.results)
    assert stored.items() <= stored_results(released).items()
    for path, header in columns.items():
        dropped = DROPPED_FROM_CLAIMS if path.name == "claims.tsv" else set()
        assert set(header.split("\t")) - dropped <= set(
            path.read_text().split("\n")[0].split("\t")
        ), path
    after = scores(released)
    for key, value in before.items():
        row = dict(zip(KEY_COLUMNS, key, strict=True))
        if CORRECTED.fullmatch(row["metric"]):
            continue
        is_finished = (row["system"], row["pair"]) != ("bi", "en-zh")
        if is_finished and row["metric"] in ("bleu", "chrf"):
            # These models never end a sentence, and each is now cut by its own source's length.
            assert after[key] == pytest.approx(value, abs=1), key
        elif is_finished:
            # The features are dumped again, and another CPU rounds float32 otherwise.
            assert after[key] == pytest.approx(value, rel=1e-4, abs=1e-6, nan_ok=True), key
        elif row["metric"] == "isoscore":  # the rest of training draws its dropout otherwise
            assert after[key] == pytest.approx(value, abs=0.05), key
    assert {key for key in before if key[-1] != "off_target_rate"} <= after.keys()


def test_the_store_alone_is_enough_to_find_every_stored_result_again(released):
    entries = set(released.results.glob("store/*/*"))
    for path in {*released.results.iterdir(), released.folder / ".snakemake"}:
        if path.name != "store":
            remove(path)
    assert released.run(*released.records(*FINISHED)).count("nothing to train") == 2
    assert set(released.results.glob("store/*/*")) == entries
