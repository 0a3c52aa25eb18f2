"""What may, and what may not, cost training."""

import os
import re
import shutil
import signal

from isomt.storage.files import read_json, remove, write_json
from isomt.translation.training.ownership import holder
from support.project import job_counts
from support.waiting import wait_until

SYSTEMS = ("multi", "bi.en-ru", "bi.en-zh")
MODELS = [f"one/ru-zh/main/{system}/seed1" for system in SYSTEMS]


def retrained_by(project):
    """The systems that `isomt check` names, and those that a run then really trains."""
    named = re.findall(
        r"main/(\S+)/seed1: (will be )?retrained", project.call("isomt", "check", "study.yaml")
    )
    before = [project.folder_of(model) for model in MODELS]
    project.run(*project.records(*MODELS))
    after = map(project.folder_of, MODELS)
    return named, [
        system for system, old, new in zip(SYSTEMS, before, after, strict=True) if old != new
    ]


def test_a_deleted_table_is_all_that_is_rebuilt(project):
    table = project.results / "tables/table_one.md"
    text = table.read_text()
    table.unlink()
    assert job_counts(project.run()) == {"write_table": 1}
    assert table.read_text() == text
    (project.results / "figures/figure_gaps.png").unlink()
    assert job_counts(project.run("-n")) == {"draw_figure": 1, "write_report": 1}


def test_a_move_and_edits_to_an_env_a_command_or_a_resource_rerun_nothing(project):
    project.edit("workflow/scripts/isomt/launch/calls.py", "exec python", "exec python -u")
    project.edit("workflow/rules/train.smk", "memory_gb=(6,", "memory_gb=(9,")
    (project.folder / "profiles/site.yaml").write_text("max_hours: 3\ngpus: 4")
    assert job_counts(project.run()) == {}
    project.edit("envs/fairseq.yaml", "  - pip\n", "  - pip\n  - tqdm\n")
    assert job_counts(project.run("-n")) == {"record_packages": 1, "write_report": 1}


def test_touching_everything_and_editing_a_plot_makes_no_update(project):
    stored = {path: path.stat().st_mtime_ns for path in project.results.glob("store/*/*/[rwf]*")}
    metrics = project.table("metrics.tsv")
    for name in ("Snakefile", "workflow", "envs", "resources", "my text", "study.yaml"):
        for path in (project.folder / name, *(project.folder / name).rglob("*")):
            os.utime(path)
    project.edit("workflow/scripts/isomt/report/views/layers.py", '"decoder layer (', '"depth (')
    jobs = job_counts(project.run("results/tiny/metrics.tsv", "figure_layers"))
    assert jobs.keys() == {"draw_figure", "figure_layers"}
    assert {
        path: path.stat().st_mtime_ns for path in project.results.glob("store/*/*/[rwf]*")
    } == stored
    assert project.table("metrics.tsv") == metrics


def test_a_job_that_finds_its_result_in_the_store_asks_for_no_gpu(project):
    project.use_mock_gpus("")
    command = project.command(*project.records(*MODELS), "-R", "train_model", "score_shard")
    output = project.call(*(word for word in command if word not in ("--quiet", "rules")))
    asked = re.findall(
        r"rule (?:train_model|score_shard):\n(?:    .*\n)*?    resources: (.*)", output
    )
    assert len(asked) == 3 + 2 and "gres" not in "".join(asked)
    assert output.count("nothing to train") == 3


def test_a_new_seed_group_test_set_or_criterion_trains_only_new_models(project):
    before = project.stored_models()
    tests = {
        f"corpora__text__pairs__en-{target}__test": [{"tsv": f"my text/test {target}.tsv"}]
        for target in ("ru", "zh", "de")
    }
    project.configure(
        seeds=[1, 2],
        recipes__small__select_by="chrf",
        **{"groups__de-zh": ["en-de", "en-zh"]},
        **tests,
    )
    assert job_counts(project.run("-n"))["train_model"] == 3 * 4  # three only find their model
    new = [
        "one/ru-zh/main/multi/seed2",
        "one/de-zh/main/multi/seed1",
        "one/de-zh/main/bi.en-zh/seed1",
    ]
    project.run(*project.records(*MODELS, *new))
    assert before.items() <= project.stored_models().items()
    assert len(project.stored_models()) == 5  # the second group's en-zh model is the first's
    assert project.folder_of(new[2]) == project.folder_of(MODELS[2])


def test_select_by_picks_the_checkpoint_of_its_own_criterion(project):
    folder = project.folder_of(MODELS[1])
    summary = read_json(folder / "finished.json")
    for metric, value in {"chrf": 99, "bleu": -1, "loss": 99}.items():
        row = {"updates": 5, "epoch": 1, "pair": "en-ru", "metric": metric, "value": value}
        summary["history"].append(row)
    write_json(folder / "finished.json", summary)
    checkpoint = f"results/tiny/models/{MODELS[1]}/checkpoint.pt"
    for criterion in ("loss", "chrf"):
        project.configure(recipes__small__select_by=criterion)
        assert job_counts(project.run(checkpoint)) == {"select_checkpoint": 1}
        is_the_snapshot = (project.folder / checkpoint).samefile(folder / "weights-5.pt")
        assert is_the_snapshot == (criterion == "chrf")


def test_one_target_under_another_config_leaves_the_config_of_all_results(project):
    def beam():
        return read_json(project.results / "provenance/config.json")["experiments"]["one"]["beam"]

    project.configure(experiments__one__beam=1)
    project.run("--force", "results/tiny/tables/table_sizes.md")
    assert beam() == 2
    project.configure(experiments__one__beam=2, comparable_with_paper=True)
    project.run()
    assert read_json(project.results / "provenance/config.json")["comparable_with_paper"]


def test_changed_data_retrains_exactly_its_models(project):
    text = project.folder / "my text/train zh.tsv"
    text.write_text("".join(text.read_text().splitlines(keepends=True)[:-40]))
    os.utime(text, (1e9, 1e9))  # as when an older copy is moved into place
    named, retrained = retrained_by(project)
    assert retrained == ["multi", "bi.en-zh"] and set(retrained) <= {system for system, _ in named}


def test_a_changed_recipe_retrains_exactly_its_models(project):
    project.configure(recipes__small__vocabulary__multi=880)
    assert retrained_by(project) == ([("multi", "will be ")], ["multi"])
    project.configure(recipes__small__lr=0.02)
    assert retrained_by(project)[1] == list(SYSTEMS)


def test_an_edit_is_noticed_though_snakemake_has_lost_its_records(project):
    shutil.rmtree(project.folder / ".snakemake")
    assert job_counts(project.run("-n")) == {}
    project.configure(experiments__one__beam=3)
    jobs = job_counts(project.run("-n"))
    assert jobs["translate"] == 4 and not jobs.keys() & {"train_model", "dump_features"}
    for path in set(project.results.iterdir()) - {project.results / "store"}:
        remove(path)
    assert project.run(*project.records(*MODELS)).count("nothing to train") == 3
    project.configure(recipes__small__lr=0.02)
    assert job_counts(project.run("-n", *project.records(*MODELS)))["train_model"] == 3


def test_a_run_that_ends_leaves_another_studys_lock(project):
    lock = project.folder / ".snakemake/locks/0.output.lock"
    lock.write_text("results/other/metrics.tsv\n")
    project.run("--force", "results/tiny/tables/table_one.md")
    assert list(lock.parent.iterdir()) == [lock]
    project.run("--unlock")
    assert not lock.exists()


def test_a_new_start_takes_over_from_a_killed_snakemake(project, lengthen, unbroken):
    model, record = lengthen(project)
    (project.folder / "profiles/site.yaml").write_text("save_every_minutes: 0.01")
    with (project.folder / "first.log").open("w") as log:
        first = project.start(*project.command(record), stdout=log)
    wait_until(project.saved_update)
    first.kill()
    first.wait()
    assert list((project.folder / ".snakemake/locks").iterdir())
    output = project.run(record)
    assert "Stopping an earlier run's trainer" in output and "resuming from update" in output
    assert project.outcome(model) == unbroken


def test_a_killed_trainer_is_retried_and_a_hopeless_one_is_not(project, lengthen, unbroken):
    model, record = lengthen(project)
    (project.folder / "profiles/site.yaml").write_text("save_every_minutes: 0.01")
    run = project.start(*project.command(record))
    wait_until(project.saved_update)
    (trainer,) = filter(None, map(holder, project.results.glob("store/models/*/lock")))
    os.kill(trainer["pid"], signal.SIGKILL)
    assert "resuming from update" in run.communicate()[0] and run.returncode == 0
    assert project.outcome(model) == unbroken
    project.edit("workflow/scripts/run_job.py", "    main()", "    1 / 0")
    assert project.run("--force", record, status=1).count("Trying to restart") == 1
