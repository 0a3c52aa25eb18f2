"""A result is made again when its inputs, settings, code or pins change, and for nothing else."""

import os
import shutil
import subprocess

import pytest

import isomt
from support.examples import FILES
from support.project import Project, job_counts
from support.report import text_of_report

CODE = "workflow/scripts/isomt"
RUNNING_A_MODEL = {"translate", "dump_features", "score_references"}
COSTLY = {"score_shard", "train_model", *RUNNING_A_MODEL}


def planned(project, *targets):
    return job_counts(project.run("-n", *targets))


def values_of(project, metric):
    return [float(row["value"]) for row in project.table("metrics.tsv") if row["metric"] == metric]


def fail_if_a_model_runs(project):
    guard = f"import sys\nassert sys.argv[1] not in {RUNNING_A_MODEL}\nfrom isomt"
    project.edit("workflow/scripts/run_job.py", "from isomt", guard)


def test_an_edit_to_a_formula_reaches_its_scores_and_runs_no_model(project):
    bits, chrf = values_of(project, "bits_per_character"), values_of(project, "chrf_copy")
    project.edit(f"{CODE}/quality/metrics/chrf.py", "CHRF()", "CHRF(char_order=2)")
    assert not planned(project).keys() & COSTLY
    project.edit(f"{CODE}/analyses/likelihood.py", "math.log(2)", "math.log(4)")
    project.run("results/tiny/metrics.tsv")
    assert values_of(project, "bits_per_character") == pytest.approx([value / 2 for value in bits])
    assert all(map(float.__gt__, values_of(project, "chrf_copy"), chrf))


def test_an_edit_to_a_models_job_or_a_new_pin_plans_what_it_touches(project):
    project.edit("envs/report.yaml", "sacrebleu=", "sacrebleu=9")
    jobs = planned(project)
    assert jobs["score_translations"] == 3 and not jobs.keys() & COSTLY
    project.edit(f"{CODE}/analyses/features.py", "np.arange(len(pairs))", "-np.arange(len(pairs))")
    assert planned(project).keys() & COSTLY == {"dump_features"}


def test_an_input_that_keeps_its_size_and_date_is_seen_to_change(project):
    text = project.folder / "my text/train zh.tsv"
    before = text.stat()
    text.write_bytes(text.read_bytes().replace(b"the", b"teh"))
    os.utime(text, ns=(before.st_atime_ns, before.st_mtime_ns))
    checked = project.call("isomt", "check", "study.yaml")
    assert "my text/train zh.tsv" in checked and "Jobs to run: 0" not in checked
    assert planned(project)["read_part"] == 1


def test_a_plain_copy_plans_nothing(finished, tmp_path):
    subprocess.run(["cp", "-r", finished.folder, tmp_path / "copy"], check=True)
    shutil.rmtree(tmp_path / "copy/.snakemake")
    assert planned(Project(tmp_path / "copy")) == {}


def test_a_new_filter_step_runs_no_model_while_it_is_off_and_rejects_once_it_is_on(project):
    (place,) = (place for place in FILES if "/steps/" in place)
    (project.folder / place).write_text(FILES[place])
    assert not planned(project).keys() & COSTLY
    project.edit("my text/train ru.tsv", "\n", "\nGo\tИди\n", 1)
    project.configure(filters__fitted__min_characters=3)
    project.run("results/tiny/audit/rejected.tsv")
    rejected = project.table("audit/rejected.tsv")
    assert "Go" in [row["source"] for row in rejected if row["step"] == "short"]


def test_another_name_and_an_equal_experiment_reuse_what_is_finished(project):
    metrics, weights = project.table("metrics.tsv"), project.stored_models().keys()
    fail_if_a_model_runs(project)
    project.configure(name="other")
    experiment = {"corpus": "text", "recipe": "small", "balance": False, "beam": 2}
    project.configure(experiments__twin=experiment)
    output = project.run("results/other/metrics.tsv")
    other = project.folder / "results/other"
    assert {path.name for path in other.glob("store/models/*")} == weights
    assert output.count("nothing to train") == 6 and "validation BLEU" not in output
    rows = project.table("../other/metrics.tsv")
    assert rows == metrics + [row | {"experiment": "twin"} for row in metrics]


def test_after_a_named_target_the_library_serves_nothing_stale_and_all_that_exists(project):
    project.configure(seeds=[1, 2], experiments__one__beam=1)
    project.run(
        "results/tiny/features/one/ru-zh/main/bi.en-ru/seed2/text.dev/en-ru.npz",
        "results/tiny/translations/one/ru-zh/main/bi.en-ru/seed1/text.dev/en-ru.txt",
    )
    study = isomt.load(project.results)
    assert study.features(system="bi", pair="en-ru", seed=2).shape == (24, 16)
    with pytest.raises(ValueError, match=r"metrics\.tsv"):
        study.metrics  # noqa: B018


def test_a_further_quality_metric_reaches_every_result_and_leaves_with_its_tables(project):
    fail_if_a_model_runs(project)
    tables = {"mine": {"metrics": ["chrf++", "bits_per_character", "probe_accuracy"]}}
    project.configure(experiments__one__quality=["chrf++"], tables=tables)
    project.run()
    assert len(values_of(project, "chrf++")) == 4 and min(values_of(project, "chrf++_copy")) > 0
    assert "chrf++" in {row["metric"] for row in project.table("comparisons.tsv")}
    shown = project.table("tables/mine.tsv")[0]
    assert float(shown["bits_per_character"]) == values_of(project, "bits_per_character")[0]
    assert shown["chrf++"] and "chrF++" in text_of_report(project.results)
    assert not list(project.results.glob("tables/table_one.*"))


def test_equal_models_are_evaluated_once(project):
    experiment = {"corpus": "text", "recipe": "small", "balance": False, "beam": 3}
    project.configure(experiments={"one": experiment, "twin": experiment})
    counter = "import sys\nprint(sys.argv[1], file=open('started', 'a'))\nfrom isomt"
    project.edit("workflow/scripts/run_job.py", "from isomt", counter)
    pattern = "results/tiny/translations/{}/ru-zh/main/bi.en-ru/seed1/text.dev/en-ru.txt"
    files = [pattern.format(name) for name in ("one", "twin")]
    assert job_counts(project.run(*files))["translate"] == 2
    assert (project.folder / "started").read_text().split().count("translate") == 1
    assert len({(project.folder / file).read_text() for file in files}) == 1
