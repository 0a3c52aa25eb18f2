import re
import shlex
import shutil
import sys

import pytest

from isomt.storage.files import read_tsv
from support import latex, stand_ins
from support.project import RECIPE, TINY, Project, job_counts
from support.server import serving
from support.text import ROOT, as_tsv, clean_pairs, lid_176, lines


@pytest.mark.slow
def test_the_tutorial_in_four_other_scripts(tmp_path):
    project, page = (
        Project.create(tmp_path / "my folder"),
        (ROOT / "docs/your-own-study.md").read_text(),
    )
    for name, config in re.findall(r"as `(config/\w+\.yaml)`.*?```yaml\n(.*?)```", page, re.S):
        (project.folder / name).write_text(config)
    commands = "".join(re.findall(r"```sh\n(.*?)```", page, re.S)).splitlines()
    assert len(commands) >= 5
    for command in commands:
        project.call("bash", "-ec", command)
    results = project.folder / "results/scripts"
    signatures = {
        row["pair"]: row["signature"]
        for row in read_tsv(results / "provenance/signatures.tsv")
        if row["metric"] == "bleu"
    }
    assert "tok:ja-mecab" in signatures["en-ja"] and "tok:char" in signatures["en-th"]
    assert {row["bi_references_changed"] for row in read_tsv(results / "audit/vocabulary.tsv")} == {
        "0"
    }
    assert (
        sum(row["step"] == "similarity" for row in read_tsv(results / "audit/filtering.tsv")) == 4
    )
    assert {row["pair"] for row in read_tsv(results / "figures/figure_layers.tsv")} == {
        "all",
        *signatures,
    }
    variants = [row["variant"] for row in read_tsv(results / "tables/table_variants.tsv")]
    assert variants == ["main", "decoder-tag"] and len(list(results.glob("store/models/*"))) == 6
    assert "en-ta" in (results / "report.html").read_text()
    if shutil.which("pdflatex"):
        latex.compile_study(results, tmp_path)


@pytest.mark.slow
def test_many_to_many_with_temperature_chrf_and_a_test_set(tmp_path):
    project = Project.create(tmp_path)
    german, russian = (lines(f"multiparallel/train.{code}", 230) for code in ("de", "ru"))
    for split, rows in {
        "train": slice(190),
        "dev": slice(190, 210),
        "test": slice(210, 230),
    }.items():
        pairs = [(f"<b>{a}", b) for a, b in zip(german[rows], russian[rows], strict=True)]
        (tmp_path / f"my text/{split} de-ru.tsv").write_text(as_tsv(pairs))
    texts = {
        pair: {
            split: [{"tsv": f"my text/{split} {name}.tsv"}] for split in ("train", "dev", "test")
        }
        for pair, name in (("en-ru", "ru"), ("de-ru", "de-ru"))
    }
    project.configure(
        groups={"mixed": ["en-ru", "ru-en", "de-ru"]},
        corpora={"text": {"pairs": texts, "shards": 2}},
        recipes__small__select_by="chrf",
        experiments__one__temperature=1e6,
    )
    project.run()
    seen = (project.folder_of("one/mixed/main/multi/seed1") / "finished.json").read_text()
    assert len(set(re.findall(r'"(?:en-ru|ru-en|de-ru)": ([1-9]\d+)', seen))) == 1
    assert [row["pair"] for row in project.table("tables/table_one_test.tsv")][::2] == [
        "en-ru",
        "ru-en",
        "de-ru",
        "all",
    ]
    page = (project.results / "report.html").read_text()
    assert f"&lt;b&gt;{german[190][:9]}" in page and f"<b>{german[190][:9]}" not in page


def test_downloads_feed_a_study_that_then_needs_no_network(tmp_path):
    with serving() as server:
        server.files = {
            "/ted.tgz": stand_ins.ted_archive(["ru", "de"]),
            "/lid.176.ftz": lid_176().read_bytes(),
        }
        server.drops = [3000]
        ted = {
            split: [{"ted": split, "archive": f"{server.url}/ted.tgz"}]
            for split in ("train", "dev")
        }
        wmt = {
            "train": [{"mtdata": stand_ins.NEWS_COMMENTARY}, *ted["train"]],
            "dev": [{"mtdata": stand_ins.NEWSTEST}],
        }
        study = TINY | {
            "groups": {"g": ["en-ru", "en-de"]},
            "filters": {
                "lid": {"language_id": {"model": f"{server.url}/lid.176.ftz"}, "encoder": None}
            },
            "corpora": {"text": {"filter": "lid", "pairs": {"en-ru": wmt, "en-de": ted}}},
            "recipes": {"small": RECIPE},
        }
        project = Project.create(tmp_path, study)
        # Were the cache to lack a file, its request would go to this server and no further.
        project.environment = {
            "http_proxy": server.url,
            "https_proxy": server.url,
            "no_proxy": "127.0.0.1",
        }
        stand_ins.seed_wmt(
            tmp_path / "cache/mtdata", clean_pairs("train", "ru", 400), clean_pairs("dev", "ru", 20)
        )
        project.run("download")
        asked = len(server.requests)
        project.run("audit")
        assert len(server.requests) == asked == 3
    read = {
        (row["pair"], row["part"]): row["pairs_in"]
        for row in project.table("audit/filtering.tsv")
        if row["step"] == "read"
    }
    assert read == {
        ("en-ru", stand_ins.NEWS_COMMENTARY): "400",
        ("en-ru", "TED train"): "300",
        ("en-de", "TED train"): "300",
    }


def test_download_fetches_all_it_can_and_lists_the_rest(tmp_path):
    project = Project.create(tmp_path)
    with serving() as server:
        names = ("gone.tsv", "login.tsv", "a.tsv", "b.tsv", "c.tsv")
        server.files = {f"/{name}": b"Yes\t\xd0\x94\xd0\xb0\n" for name in names[2:]}
        server.files["/login.tsv"] = b"<!-- portal -->\n<html>"
        parts = [{"tsv": f"{server.url}/{name}"} for name in names]
        project.configure(**{"corpora__text__pairs__en-ru__train": parts})
        checked = project.call("isomt", "check", "--online", "study.yaml", status=2)
        assert "2 of them cannot be downloaded" in checked
        assert all(asked for _, asked in server.requests) and not list(tmp_path.glob("cache/d*"))
        failures = project.run("download", status=1).split("2 jobs failed")[1]
    for output in (checked, failures):
        assert "gone.tsv answered 404" in output and "login.tsv gave a web page" in output
    assert sorted(path.name for path in tmp_path.glob("cache/downloads/*/*.tsv")) == [*names[2:]]


def test_bad_input_stops_its_job_once_with_a_plain_message(tmp_path):
    project = Project.create(tmp_path)
    project.edit("my text/dev ru.tsv", "\n", "\nalone\t\n")
    output = project.run("results/tiny/corpora/text/en-ru/dev.json", status=1)
    assert "my text/dev ru.tsv, line 2: one side is empty" in output
    assert "Traceback" not in output and "Trying to restart" not in output
    assert "CalledProcessError" not in output and output.strip().endswith(".log")
    status = project.call("isomt", "status", "study.yaml")
    assert "3 waiting" in status and "line 2: one side is empty" in status


def test_a_vocabulary_too_small_for_a_script_stops_the_run_before_any_filter(tmp_path):
    project = Project.create(tmp_path)
    project.configure(recipes__small__vocabulary__bi=400)
    failure = project.run(status=1).split("1 job failed")[1]
    assert "vocabulary.bi, for en-zh (English, Chinese), is 400" in failure
    assert not list(project.results.glob("corpora/*/*/filtered.*"))
    size = int(re.search(r"Use (\d+) or more", failure)[1])
    project.configure(recipes__small__vocabulary__bi={"default": 400, "en-zh": size})
    project.configure(corpora__text__filter=None)
    project.run("audit")


def test_the_wheel_carries_the_workflow(tmp_path):
    python = shlex.quote(sys.executable)
    installed, project = tmp_path / "site", Project(tmp_path)
    project.call("bash", "-ec", f"{python} -m build --wheel --outdir . {shlex.quote(str(ROOT))}")
    project.call("bash", "-ec", f"{python} -m pip install --no-deps --target site isomt-*.whl")
    (tmp_path / "empty").mkdir()
    project = Project(tmp_path / "empty", {"PYTHONPATH": str(installed)})
    project.call(installed / "bin/isomt", "init", ".")
    # As before anything is installed: no conda of ours, and none on the path.
    (tmp_path / "site/sitecustomize.py").write_text(f"import sys; sys.prefix = {str(tmp_path)!r}")
    run = ["env", "PATH=/usr/bin:/bin", installed / "bin/isomt", "run"]
    demo = ["--configfile", "config/demo.yaml"]
    assert job_counts(project.call(*run, "-np", *demo))["train_model"] == 9
    for graph in ("--dag", "--rulegraph"):
        assert "digraph snakemake_dag" in project.call(*run, graph, *demo)
    assert not (tmp_path / "conda").exists() and not list(project.folder.glob("cache/*/*"))
    where = "from isomt.installation.paths import WORKFLOW_ROOT; print(WORKFLOW_ROOT)"
    assert project.call(sys.executable, "-c", where).strip() == str(installed / "isomt/bundle")
    assert "kept your config/demo.yaml" in project.call(installed / "bin/isomt", "init", ".")
