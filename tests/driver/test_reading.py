import bz2
import gzip
import lzma
import subprocess
import sys
import tracemalloc
from pathlib import Path

import pytest

from isomt.corpus.reading.parts import read_source
from isomt.errors import IsomtError
from isomt.specs import Reading
from isomt.storage.bitext import zstd
from isomt.text.cleaning import Tally
from support.text import EN, INPUTS, RU, as_tsv, noisy_pairs

EXPECTED = [tuple(line.split("\t")) for line in (INPUTS / "expected.tsv").read_text().splitlines()]
COMPRESSORS = [gzip.compress, lzma.compress, bz2.compress, zstd.compress]


@pytest.fixture
def read(tmp_path):
    def read(*contents, layout=None, **settings):
        files = [tmp_path / f"side{index}" for index in range(len(contents))]
        for file, content in zip(files, contents, strict=True):
            file.write_bytes(content.encode() if isinstance(content, str) else content)
        reading = Reading(layout or ("tsv", "files")[len(files) - 1], [EN, RU], **settings)
        read.tally = Tally()
        return list(read_source(files, reading, read.tally))

    return read


def sample(name):
    return (INPUTS / name).read_bytes()


def pairs_command(*arguments):
    command = [Path(sys.executable).with_name("isomt"), "pairs", "--langs", "EN", "ru", *arguments]
    return subprocess.run(command, capture_output=True, text=True, cwd=INPUTS)


@pytest.mark.parametrize("english", ["clean", "stray-cr", "line-separator", "tab-and-nul"])
@pytest.mark.parametrize("russian", ["clean", "windows"])
def test_sample_files(read, english, russian):
    assert read(sample(f"{english}.en"), sample(f"{russian}.ru")) == EXPECTED


def test_command_prints_pairs_and_counts():
    table, repaired = (
        pairs_command("header-and-gaps.tsv"),
        pairs_command("tab-and-nul.en", "clean.ru"),
    )
    assert table.stdout == repaired.stdout == as_tsv(EXPECTED)
    assert "dropped: 1 (empty side)" in table.stderr and "dropped: 1 (header)" in table.stderr
    assert "repaired: 1 (control character)" in repaired.stderr


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ("short.ru", "clean.en has 3 lines but short.ru has 2"),
        ("cp1251.ru", "Set `encoding`"),
        ("absent.ru", "absent.ru: No such file"),
    ],
)
def test_command_explains_faults(other, message):
    result = pairs_command("clean.en", other)
    assert result.returncode == 2 and message in result.stderr and "Traceback" not in result.stderr


def test_stated_encoding(read):
    assert read(sample("clean.en"), sample("cp1251.ru"), encoding="cp1251") == EXPECTED


@pytest.mark.parametrize("mark", "\r\v\f\x1c\x1d\x1e\x85\u2028\u2029")
def test_nothing_but_lf_ends_a_line(read, mark):
    assert read(f"a{mark}b\nc\n", "а\nб\n") == [("a b", "а"), ("c", "б")]
    assert read(f"a{mark}b,а\nc,б\n", layout="csv") == [("a b", "а"), ("c", "б")]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-8-sig"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_encodings_and_line_ends(read, encoding, line_end):
    assert read(as_tsv(EXPECTED).replace("\n", line_end).encode(encoding)) == EXPECTED


@pytest.mark.parametrize("compress", COMPRESSORS)
def test_compressed_and_cut_off(read, compress):
    pairs = noisy_pairs("train", "ru", 3000)
    packed = compress(as_tsv(pairs).encode())
    assert read(packed) == pairs
    with pytest.raises(IsomtError, match="cut off or damaged"):
        read(packed[:-20])


def test_names_lie_and_pzstd_opens_with_a_skippable_frame(tmp_path):
    text = as_tsv(EXPECTED).encode()
    skippable = b"\x50\x2a\x4d\x18\x04\x00\x00\x00size"
    files = {"a.gz": text, "a.zst": gzip.compress(text), "a.txt": skippable + zstd.compress(text)}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
        assert list(read_source([tmp_path / name], Reading("tsv", [EN, RU]), Tally())) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("line", ["สวัสดีครับวันนี้อากาศดีมากเลย" * 2, "今日はとても良い天気ですね。" * 3])
def test_utf_16_without_a_mark_or_a_space(read, encoding, line):
    files = "a\n" * 20, f"{line}\n".encode(encoding) * 20
    assert read(*files, encoding=["utf-8", encoding]) == [("a", line)] * 20
    try:
        assert read(*files) == [("a", line)] * 20
    except IsomtError as refusal:
        assert "`encoding`" in str(refusal)


def test_line_ends_across_blocks(read):
    pairs = noisy_pairs("train", "ru", 12_000)
    assert read(as_tsv(pairs).replace("\n", "\r\n")) == pairs
    assert not read.tally.repaired


def test_text_stays_as_typed(read):
    pairs = [('"open', "NA"), ("007", "1,50"), ("null", '"да" он'), ("<2ru> </s>", "#  \\t")]
    assert read(as_tsv(pairs)) == pairs


@pytest.mark.parametrize(
    "table",
    [
        'Russian,id,English\n"да, он",1,"say ""yes"""\n',
        'Export of May\n\nen-US;ru_RU;note\n"say ""yes""";да, он;\n;;\n',
        'sep=;\nsource;target\n"say ""yes""";"да,\nон"\n',
    ],
)
def test_csv_columns_by_name(read, table):
    assert read(table, layout="csv") == [('say "yes"', "да, он")]


def test_a_spreadsheets_quoting_in_a_tsv_is_kept_with_a_warning(read, capsys):
    assert read('"a"\t""\n"a", "b"\tб\n') and capsys.readouterr().err == ""
    text = 'a\tа\n"say ""yes"""\tда\n'
    assert read(text)[1] == ('"say ""yes"""', "да")
    assert "line 2: a cell looks quoted" in capsys.readouterr().err
    assert read(text, layout="csv")[1] == ('say "yes"', "да")


def test_a_tsv_with_a_quoted_header_is_quoted_throughout(read):
    assert read('"en"\t"ru"\n"say ""yes"""\t"да"\n') == [('say "yes"', "да")]


def test_rows_with_more_columns_are_counted(read):
    assert read("a\tа\nb\tb\tб\nc\tв\t\n") == [("a", "а"), ("c", "в")]
    assert read.tally.dropped == {"extra_columns": 1}


def test_chosen_columns(read):
    assert read("id\tru\ten\n1\tа\ta\n", columns=[3, 2]) == [("a", "а")]


@pytest.mark.parametrize(
    ("table", "layout", "message"),
    [
        ("1\ta\tа\n2\tb\tб\n", "tsv", "no header names both en and ru"),
        ("en\tde\na\tb\n", "tsv", "no column for 'ru'"),
        ("a,а\nb,б\n", "tsv", "one column only"),
        ('a,а\n"b" c,б\n', "csv", "line 2: broken CSV quoting"),
        ("", "tsv", "no sentence pair"),
    ],
)
def test_ambiguous_tables_are_refused(read, table, layout, message):
    with pytest.raises(IsomtError, match=message):
        read(table, layout=layout)


def test_a_dev_set_may_lose_nothing(read):
    with pytest.raises(IsomtError, match="line 4: one side is empty"):
        read(sample("header-and-gaps.tsv"), strict=True)


def test_a_few_invalid_bytes_drop_their_pairs(read):
    rows = [f"line {number}\tстрока".encode() for number in range(500)]
    rows[7] += b"\xff"
    pairs = read(b"\n".join(rows))
    assert (len(pairs), pairs[7][0], read.tally.dropped) == (499, "line 8", {"invalid_bytes": 1})


def test_a_huge_line_is_dropped_without_being_held(read):
    english = gzip.compress(b"a\n" + b"x" * 30_000_000 + b"\nc\n", 1)
    tracemalloc.start()
    pairs = read(english, "а\nб\nв\n")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (pairs, read.tally.dropped) == ([("a", "а"), ("c", "в")], {"too_long": 1})
    assert peak < 10_000_000


def test_blank_lines_at_the_end_of_one_file(read):
    assert read("a\n\n\n", "а\n") == [("a", "а")]
