"""What a researcher does with finished models: translate, export, train on, and clean up."""

import re
import shlex
import subprocess
from itertools import product

import pytest
import yaml

import isomt
from isomt.errors import IsomtError
from isomt.storage.bitext import read_pairs
from isomt.storage.files import read_tsv
from isomt.storage.locks import locked
from support.project import BIN, RECIPE, TINY
from support.report import text_of_report
from support.text import ENVS, ROOT

MULTI = "one/ru-zh/main/multi/seed1"
SMALL_T5 = """
import sys, transformers
from support.hub import SMALL_T5, hub, saved
tokenizer = transformers.AutoTokenizer.from_pretrained(hub("google-t5/t5-small"))
config = transformers.T5Config(vocab_size=len(tokenizer), **SMALL_T5, decoder_start_token_id=0)
saved(sys.argv[1], config, tokenizer)
"""


def sources_and_lines(results, model, pair):
    pairs = read_pairs(results / f"corpora/text/{pair}/dev.tsv.zst")
    lines = (results / f"translations/{model}/text.dev/{pair}.txt").read_text()
    return "".join(f"{source}\n" for source, _ in pairs), lines


def translate(folder, model, text, *options):
    command = [BIN / "isomt", "translate", model, "--device", "cpu", *options]
    return subprocess.run(command, cwd=folder, input=text, capture_output=True, text=True)


def another_study(project, name, pairs, recipe, **experiment):
    corpus = {"pairs": TINY["corpora"]["text"]["pairs"]}
    study = {"name": name, "device": "cpu", "groups": {"g": pairs}, "corpora": {"text": corpus}}
    settings = {"corpus": "text", "recipe": "r", "max_pairs": 100, "beam": 1, **experiment}
    study |= {"recipes": {"r": recipe}, "experiments": {"e": settings}}
    study |= {
        "quality_models": {
            "spbleu": "results/tiny/data/one/ru-zh/vocabularies/multi/sentencepiece.model"
        }
    }
    (project.folder / f"{name}.yaml").write_text(yaml.safe_dump(study))
    project.call("snakemake", "--cores", "2", "--quiet", "rules", "--configfile", f"{name}.yaml")
    return project.folder / "results" / name


def test_translating_streams_and_gives_the_lines_of_the_study(finished):
    model = f"results/tiny/models/{MULTI}"
    sources, lines = sources_and_lines(finished.results, MULTI, "en-zh")
    as_saved_on_windows = "\ufeff\r\n" + sources.replace("\n", "\r\n")
    assert (
        translate(finished.folder, model, as_saved_on_windows, "--to", "zh").stdout == "\n" + lines
    )
    command = ["isomt", "translate", model, "--to", "zh", "--device", "cpu"]
    process = finished.start(*command, stdin=subprocess.PIPE, stderr=subprocess.PIPE)
    print(sources.split("\n")[0], file=process.stdin, flush=True)
    assert process.stdout.readline() == lines.split("\n")[0] + "\n"  # while its input is open
    assert "Line 2 takes" in process.communicate("word " * 2000)[1] and process.returncode == 2
    for options, fault in {(): "Choose a target with --to", ("--to", "de"): "en-ru, en-zh"}.items():
        assert fault in translate(finished.folder, model, sources, *options).stderr


def test_an_exported_model_stands_alone_for_isomt_and_for_stock_fairseq(finished, tmp_path):
    export = tmp_path / "my model"
    finished.call("isomt", "export", f"results/tiny/models/{MULTI}", export)
    assert "exists already" in finished.call("isomt", "export", "x", export, status=2)
    sources, lines = sources_and_lines(finished.results, MULTI, "en-ru")
    assert translate(export, ".", sources, "--to", "ru").stdout == lines

    pattern = r"fairseq-interactive.*?(?= < input.txt)"
    ours, manuals = (
        shlex.split(re.search(pattern, page.read_text(), re.S)[0].replace("\\\n", ""))
        for page in (export / "README.md", ROOT / "docs/using-models.md")
    )
    assert [word.replace("5", "2") for word in manuals] == ours
    command = [ENVS / "fairseq/bin" / ours[0], *ours[1:], "--max-len-a", "3", "--max-len-b", "10"]
    tagged = "".join(f"<2ru> {line}\n" for line in sources.split("\n")[:5])
    stock = subprocess.run(command, cwd=export, input=tagged, capture_output=True, text=True)
    theirs = [
        " ".join(line.split()) for line in re.findall(r"^D-\d+\t.*?\t(.*)", stock.stdout, re.M)
    ]
    assert theirs == lines.split("\n")[:5], stock.stderr[-2000:]
    assert all(re.findall(r"^S-\d+\t(▁<2ru> ▁)?", stock.stdout, re.M))


def test_an_exported_study_opens_with_or_without_its_features(finished, tmp_path):
    whole, chosen = isomt.load(finished.results), {"system": "multi", "pair": "all"}
    finished.call("isomt", "export", "study.yaml", tmp_path / "small.tar.gz")
    finished.call("isomt", "export", "results/tiny", tmp_path / "large.tar.gz", "--features")
    small, large = (isomt.load(tmp_path / f"{name}.tar.gz") for name in ("small", "large"))
    assert small.metrics.equals(whole.metrics) and small.claims.equals(whole.claims)
    assert isomt.estimate(large.features(**chosen)) == isomt.estimate(whole.features(**chosen))
    with pytest.raises(IsomtError, match="only with --features"):
        small.features(**chosen)
    (tmp_path / "cut.tar.gz").write_bytes((tmp_path / "small.tar.gz").read_bytes()[:9999])
    with pytest.raises(IsomtError, match="not a whole study"):
        isomt.load(tmp_path / "cut.tar.gz")


@pytest.mark.slow
def test_another_study_adds_a_language_and_cleaning_spares_its_start(project):
    recipe = RECIPE | {"init_from": {"model": f"results/tiny/models/{MULTI}"}, "max_epochs": 1}
    results = another_study(project, "more", ["en-ru", "en-de"], recipe, quality=["spbleu"])
    rows = read_tsv(results / "tables/table_fine_tuning.tsv")
    assert sorted((row["pair"], row["system"]) for row in rows) == [
        *(("en-de", system) for system in ("bi", "multi")),
        *(("en-ru", system) for system in ("bi", "multi", "start")),
    ]
    scores = isomt.load(results).metrics.query("is_final_layer and side == 'decoder'")
    scores = scores.set_index(["metric", "pair", "system"])["value"]
    for row in rows:
        stated = scores["isoscore_debiased", row["pair"], row["system"]]
        assert float(row["decoder"]) == pytest.approx(stated, abs=1e-6)
    metrics = isomt.load(results).metrics.query("system == 'start'").set_index("metric")["value"]
    before = isomt.load(project.results).metrics.query("system == 'multi' and pair == 'en-ru'")
    assert (
        metrics["bits_per_character"] == before.set_index("metric")["value"]["bits_per_character"]
    )
    assert metrics["spbleu_copy"] > 0

    # The first study goes on as one of Russian alone, and trains that for longer.
    multi, chinese, russian = (
        project.folder_of(MULTI.replace("multi", system))
        for system in ("multi", "bi.en-zh", "bi.en-ru")
    )
    project.configure(groups={"ru-zh": ["en-ru"]}, recipes__small__max_epochs=3)
    assert "The store is left whole" in project.call("isomt", "clean", "study.yaml")
    said = project.run()
    assert "bi.en-ru/seed1: will train on from its last save, unless its rows" in said
    assert "changed: max_epochs" in said
    assert "resuming from update" in said
    assert "no bilingual and multilingual model" in text_of_report(project.results)
    listed = project.call("isomt", "clean", "study.yaml")
    assert chinese.name in listed and chinese.exists() and multi.name not in listed
    with locked(chinese / "lock"):
        assert "A job is working" in project.call(
            "isomt", "clean", "study.yaml", "--delete", status=2
        )
    with locked(project.folder / ".snakemake/isomt/more.running"):
        assert "'more' is running" in project.call(
            "isomt", "clean", "study.yaml", "--delete", status=2
        )
    project.call("isomt", "clean", "study.yaml", "--delete")
    assert [folder.exists() for folder in (multi, chinese, russian)] == [True, False, False]
    for config in ("study.yaml", "more.yaml"):
        assert "Nothing to be done" in project.call("snakemake", "-n", "--configfile", config)


@pytest.mark.slow
def test_a_hub_model_is_fine_tuned_to_a_report_and_exported(project, tmp_path):
    paths = f"PYTHONPATH={ROOT}/workflow/scripts:{ROOT}/tests"
    project.call("env", paths, ENVS / "transformers/bin/python", "-c", SMALL_T5, "small-t5")
    recipe = {"init_from": {"huggingface": "small-t5"}, "lora": {"rank": 2}, "max_updates": 2}
    recipe |= {"validation": RECIPE["validation"], "batch_tokens": 300}
    (project.folder / "profiles/site.yaml").write_text("tensorboard: true")
    results = another_study(project, "tuned", ["en-de", "en-ru"], recipe)
    assert "figure_fine_tuning" in text_of_report(results)
    drawn = read_tsv(results / "figures/figure_fine_tuning.tsv")
    assert {(row["system"], row["norm"]) for row in drawn} == set(
        product(("start", "bi", "multi"), ("", "before", "after"))
    )
    assert "unknown to the starting model" in (results / "audit/findings.tsv").read_text()
    assert len(list(results.glob("tensorboard/**/events.*"))) == 3
    model = "e/g/main/multi/seed1"
    project.call("isomt", "export", results / "models" / model, tmp_path / "export")
    assert len({file.stat().st_mode for file in (tmp_path / "export").glob("[!.]*")}) == 1
    sources, lines = sources_and_lines(results, model, "en-de")
    assert translate(tmp_path, "export", sources, "--to", "de").stdout == lines
