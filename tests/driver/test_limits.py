"""Small files that stand for huge ones are refused, with the limit that they pass."""

import gzip
import json

import pytest
from xopen import xopen

from isomt.errors import IsomtError
from isomt.study.config.loading import read_yaml

WIDEST = 16_384
PAIR = "The window is open.\tОкно открыто.\n"


def aliases(first, level, levels=6):
    """Each level names the one before it nine times, or as `level` says."""
    nine = (", ".join([f"*a{number}"] * 9) for number in range(levels))
    rest = (
        f"a{n + 1}: &a{n + 1} {level.format(nine=aliases, n=n)}" for n, aliases in enumerate(nine)
    )
    return "\n".join([f"a0: &a0 {first}", *rest])


TOO_MANY, TOO_DEEP = "aliases repeat over 100,000 values", "nested over 50 levels deep"
CONFIGS = {
    "lists": (aliases("[x, x]", "[{nine}]"), f"line 6: its {TOO_MANY}"),
    "merges": (aliases("{x: 1}", "{{<<: [{nine}]}}", 5), TOO_MANY),
    "long text": (aliases("x" * 100_000, "[{nine}]", 3), TOO_MANY),
    "deep": ("name: " + "[" * 2000 + "]" * 2000, f"line 1: it is {TOO_DEEP}"),
    "deep by aliases": (aliases("[x]", "[*a{n}]", 60), TOO_DEEP),
    "recursive": ("name: x\ngroups: &a {b: *a}", "line 2: the alias *a lies inside"),
    "recursive merge": ("groups: &a {<<: *a}", "the alias *a lies inside"),
    "large": ("#" * 1_100_000, "is over 1 MB"),
    "long number": ("seeds: " + "1" * 5000, "line 1: this value cannot be read as int"),
}


@pytest.mark.parametrize("kind", CONFIGS)
def test_a_config_past_a_limit_is_refused(kind, tmp_path):
    content, message = CONFIGS[kind]
    (path := tmp_path / "study.yaml").write_text(content)
    with pytest.raises(IsomtError, match=r"study\.yaml") as refusal:
        read_yaml(path)
    assert message in str(refusal.value)


def test_anchors_and_merges_within_the_limits_are_read(tmp_path):
    (path := tmp_path / "study.yaml").write_text("a: &a {x: 1, y: [2]}\nb: {<<: *a, x: 3}\nc: *a")
    shared = {"x": 1, "y": [2]}
    assert read_yaml(path) == {"a": shared, "b": {"x": 3, "y": [2]}, "c": shared}


def test_run_refuses_before_snakemake_reads_the_config(isomt_on, monkeypatch):
    monkeypatch.setattr("sys.argv", ["isomt", "run", "-n", "--configfile", "study.yaml"])
    monkeypatch.setattr("os.execv", lambda *_: pytest.fail("Snakemake was started"))
    status, _, errors = isomt_on("run", {"study.yaml": CONFIGS["merges"][0]})
    assert status == 2 and TOO_MANY in errors


def pairs(isomt_on, files, *flags):
    return isomt_on("pairs", files, "--langs", "en", "ru", *flags)


def as_json(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


TABS = "a" + "\t" * WIDEST + "\n"
ROW = {"en": "Yes.", "ru": "Да."}
MANY = {"language": ["en"] * (WIDEST + 1), "translation": ["a"] * (WIDEST + 1)}
VARIANT = '<tuv lang="en"><seg>a</seg></tuv>'
WIDE = {
    "tsv": ({"a.tsv": PAIR + TABS}, "a.tsv, line 2"),
    "tsv, far down": ({"a.tsv": PAIR * 9000 + TABS + PAIR}, "a.tsv, line 9001"),
    "csv": ({"a.csv": "Yes.,Да.\n" * 2 + "," * WIDEST}, "a.csv, line 3"),
    "aligned": ({"a.en": "Yes.\n" + TABS, "a.ru": "Да.\nНет.\n"}, "a.en, line 2"),
    "columns": (
        {"a.en": "1\tYes.\n" + TABS, "a.ru": "1\tДа.\n2\tНет.\n"},
        "a.en, line 2",
        *("--columns", "2", "2"),
    ),
    "fields": ({"a.jsonl": as_json(ROW, dict.fromkeys(range(WIDEST + 1)))}, "a.jsonl, line 2"),
    "fields of many rows": (
        {"a.jsonl": as_json(*(ROW | {f"{n}.{m}": 0 for m in range(20)} for n in range(900)))},
        "a.jsonl, lines 1 to 900",
    ),
    "translations": ({"a.jsonl": as_json(ROW, {"translation": MANY})}, "a.jsonl, line 2"),
    "tmx": ({"a.tmx": f"<tmx><tu>{VARIANT * (WIDEST + 1)}</tu></tmx>"}, "a.tmx, line 1"),
}


@pytest.mark.parametrize("kind", WIDE)
def test_a_row_wider_than_any_spreadsheet_is_refused(kind, isomt_on):
    files, where, *flags = WIDE[kind]
    status, _, errors = pairs(isomt_on, files, *flags)
    assert status == 2 and f"{where}: there are over 16,384 columns" in errors


def test_the_empty_columns_of_a_whole_spreadsheet_are_read(isomt_on):
    padded = PAIR.replace("\n", "\t" * (WIDEST - 2) + "\n")
    assert pairs(isomt_on, {"a.tsv": padded * 3})[:2] == (0, PAIR * 3)


@pytest.mark.parametrize("name", ["a.tsv.zst", "a.csv.gz", "a.jsonl.xz"])
def test_a_file_that_unpacks_to_far_more_than_text_does_is_refused(name, isomt_on, tmp_path):
    with xopen(tmp_path / name, "wt", threads=0, compresslevel=6) as file:
        file.write((" " * 10_000 + "\n") * 600)
    status, _, errors = pairs(isomt_on, {name: (tmp_path / name).read_bytes()})
    assert status == 2 and f"{name} unpacks to over 500 times its size" in errors


def test_a_small_file_of_very_many_empty_lines_is_refused(isomt_on):
    status, _, errors = pairs(isomt_on, {"a.tsv.gz": gzip.compress(b"\n" * 300_000)})
    assert status == 2 and "a.tsv.gz unpacks to over 10 lines for each of its bytes" in errors
