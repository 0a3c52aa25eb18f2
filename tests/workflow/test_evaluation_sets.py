"""What a study does about its dev sets before it trains anything."""

import json
import re

import pytest

from isomt.storage.bitext import read_pairs
from isomt.storage.files import read_json
from support.project import Project
from support.text import ROOT, as_tsv, clean_pairs, lid_176
from support.wmt_archives import wmt21_archive


@pytest.fixture
def unfiltered(tmp_path):
    project = Project.create(tmp_path)
    project.configure(groups={"g": ["en-ru", "en-de"]}, corpora__text__filter=None)
    return project


def test_new_sources_and_a_dev_set_that_is_swapped_or_was_trained_on(unfiltered):
    folder, dev = unfiltered.folder, clean_pairs("dev", "ru", 24)
    (folder / "wmt.tgz").write_bytes(wmt21_archive("en-ru", dev))
    rows = ({"translation": {"ru": ru, "en": en}} for en, ru in clean_pairs("train", "ru", 500))
    leaked = {"translation": {"en": " ".join(dev[3][0].split()), "ru": "Другой перевод."}}
    (folder / "ru.jsonl").write_text("\n".join(map(json.dumps, [*rows, leaked])))
    (folder / "my text/dev de.tsv").write_text(
        as_tsv(p[::-1] for p in clean_pairs("dev", "de", 24))
    )
    russian = {"train": {"jsonl": "ru.jsonl"}, "dev": {"sacrebleu": "wmt21", "archive": "wmt.tgz"}}
    unfiltered.configure(**{"corpora__text__pairs__en-ru": russian})
    failure = unfiltered.run(*unfiltered.records("one/g/main/bi.en-ru/seed1"), status=1)
    assert "The sides of my text/dev de.tsv (text en-de dev) seem swapped" in failure
    assert "trust_sides: true" in failure and not unfiltered.stored_models()
    german = [{"tsv": "my text/dev de.tsv", "trust_sides": True}]
    unfiltered.configure(**{"corpora__text__pairs__en-de__dev": german})
    unfiltered.run("audit")
    (overlap,) = (
        row
        for row in unfiltered.table("audit/filtering.tsv")
        if (row["pair"], row["step"]) == ("en-ru", "dev_overlap")
    )
    assert (overlap["pairs_in"], overlap["pairs_out"]) == ("501", "500")
    (part,) = unfiltered.results.glob("corpora/text/en-ru/parts/file-dev-*.json")
    ids = part.parents[1] / "documents" / part.name
    unfiltered.run(ids.relative_to(folder))
    assert len({row[0] for row in read_json(ids)["rows"]}) == 6


def test_nothing_that_the_experiment_is_scored_on_is_trained_on_and_all_hear_of_it(unfiltered):
    text = {target: clean_pairs("train", target, 500) for target in ("ru", "de")}
    for target, pairs in text.items():
        for name, rows in {"train": pairs, "test": pairs[:50], "other": pairs[50:70]}.items():
            (unfiltered.folder / f"my text/{name} {target}.tsv").write_text(as_tsv(rows))
    (unfiltered.folder / "my text/dev de.tsv").write_text(as_tsv(text["de"][70:94]))
    unfiltered.configure(
        corpora__other={"each_pair": {"dev": {"tsv": "my text/other {target}.tsv"}}},
        experiments__one__also_evaluate_on=["other"],
        **{
            f"corpora__text__pairs__en-{target}__test": {"tsv": f"my text/test {target}.tsv"}
            for target in text
        },
    )
    output = unfiltered.run("audit")
    trained_on = list(read_pairs(unfiltered.results / "data/one/g/en-ru/train.tsv.zst"))
    assert trained_on == text["ru"][94:]
    assert {row["seen_by_multi"] for row in unfiltered.table("audit/overlap.tsv")} == {"0"}
    told = "one en-ru: 94 of 500 pairs are kept out of training"
    listed = [
        f"{row['subject']}: {row['message']}" for row in unfiltered.table("audit/findings.tsv")
    ]
    assert any(finding.startswith(told) for finding in listed)
    for shown in (output.split("Findings (")[1], unfiltered.call("isomt", "status", "study.yaml")):
        assert listed[0] in shown


def test_too_long_a_dev_sentence_is_named_before_training(unfiltered):
    unfiltered.edit("my text/dev ru.tsv", "\n", f"\n{'Go on. ' * 600}\tДальше.\n", 1)
    failure = unfiltered.run(*unfiltered.records("one/g/main/bi.en-ru/seed1"), status=1)
    assert re.search(r"sentence 2 .* `max_positions`", failure) and not unfiltered.stored_models()


def test_an_identifier_that_fails_on_good_text(unfiltered):
    for split, count in (("train", 300), ("dev", 24)):  # Ukrainian, which the study calls Russian
        text = as_tsv(clean_pairs(split, "uk", count))
        (unfiltered.folder / f"my text/{split} ru.tsv").write_text(text)
    step_5 = {"language_id": {"model": str(lid_176())}, "encoder": None}
    unfiltered.configure(filters={"five": step_5}, corpora__text__filter="five")
    kept = unfiltered.results / "corpora/text/en-ru/filtered.json"
    failure = unfiltered.run(kept.relative_to(unfiltered.folder), status=1)
    assert "{ru: {identified_as: [uk]}}" in failure
    unfiltered.configure(languages={"ru": {"identified_as": ["uk"]}})
    unfiltered.run(kept.relative_to(unfiltered.folder))
    assert read_json(kept)["pairs"] > 250


def test_the_manuals_snippets_are_valid(unfiltered):
    page = (ROOT / "docs/data.md").read_text().split("## Public corpora")[1]
    (unfiltered.folder / "more.yaml").write_text(re.search(r"```yaml\n(.*?)```", page, re.S)[1])
    unfiltered.configure(groups={"g": ["en-de", "de-en"]}, experiments__one__corpus="public")
    plan = unfiltered.call("snakemake", "download", "-n", "--configfile", "study.yaml", "more.yaml")
    assert all(name in plan for name in ("flores200", "DOCUMENT_IDS", "de-en.txt.zip"))
