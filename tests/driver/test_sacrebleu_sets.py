import pytest

from isomt.corpus.reading.documents import read_documents
from isomt.corpus.reading.parts import read_part
from isomt.errors import IsomtError
from isomt.storage.bitext import read_pairs
from isomt.storage.files import read_json
from isomt.study.config.loading import parse_study
from isomt.study.plan.parts import Text
from support.text import clean_pairs
from support.wmt_archives import tarball, wmt21_archive

PAIRS = clean_pairs("dev", "de", 8)
PAIRS = [tuple(" ".join(side.split()) for side in pair) for pair in PAIRS]


def part_of(pair, source):
    study = parse_study(
        {
            "name": "s",
            "groups": {"g": [pair]},
            "corpora": {"c": {"pairs": {pair: {"dev": [source]}}}},
            "imported": {"m": {"huggingface": "google-t5/t5-small"}},
            "experiments": {"e": {"corpus": "c", "models": ["m"]}},
        }
    )
    return Text(study, "c", study.groups["g"][0], "dev").parts[0]


def read(tmp_path, pair, name, archive):
    (download := tmp_path / "download").write_bytes(archive)
    part, output = part_of(pair, {"sacrebleu": name}), tmp_path / "part"
    read_part([download], part.reading, "label", output, tmp_path / "record")
    read_documents(output, download, part.document_ids, None, tmp_path / "ids")
    return list(read_pairs(output)), [row[0] for row in read_json(tmp_path / "ids")["rows"]]


def sgml(side):
    segments = (f'<seg id="{number}">{pair[side]}</seg>\n' for number, pair in enumerate(PAIRS))
    return f'<srcset>\n<doc docid="only">\n{"".join(segments)}</doc>\n</srcset>\n'


def test_xml_gives_the_main_reference_and_its_documents(tmp_path):
    found = read(tmp_path, "en-de", "wmt21", wmt21_archive("en-de", PAIRS))
    assert found == (PAIRS, ["d0"] * 4 + ["d1"] * 4)


def test_the_reverse_serves_a_direction_that_the_set_lacks(tmp_path):
    stem = "test/newstest2016-enfi-src.en.sgm", "test/newstestB2016-enfi-ref.fi.sgm"
    archive = tarball({stem[0]: sgml(0), stem[1]: sgml(1)})
    assert read(tmp_path, "fi-en", "wmt16/B", archive) == ([p[::-1] for p in PAIRS], ["only"] * 8)


def test_a_table_without_documents(tmp_path):
    rows = "".join(f"1\t2\t{source}\t{target}\n" for source, target in PAIRS)
    archive = tarball({"MTNT2019/en-fr.final.tsv": rows})
    assert read(tmp_path, "en-fr", "mtnt2019", archive) == (PAIRS, [])


def test_entities_are_refused(tmp_path):
    archive = wmt21_archive("en-de", PAIRS, '<!DOCTYPE dataset [<!ENTITY e "x">]>')
    with pytest.raises(IsomtError, match="declares the XML entity"):
        read(tmp_path, "en-de", "wmt21", archive)


def test_the_plan_knows_the_download():
    assert part_of("en-de", {"sacrebleu": "wmt21"}).inputs[0].endswith("/test.tgz")


@pytest.mark.parametrize(
    ("pair", "source", "message"),
    [
        ("en-de", {"sacrebleu": "wmt_21"}, "did you mean 'wmt21'"),
        ("en-fi", {"sacrebleu": "wmt21"}, "does not have this pair, only de-fr"),
        ("en-de", {"sacrebleu": "iwslt17"}, "several downloads"),
        ("en-zh_TW", {"sacrebleu": "wmt21"}, "'zh', which cannot stand in for 'zh_TW'"),
        ("en-zh_TW", {"ted": "dev"}, "'zh', which cannot stand in for 'zh_TW'"),
        ("en-pt-BR", {"mtdata": "A-b-1-eng-por_PT"}, "'por_PT', which cannot stand in for 'pt_BR'"),
        ("en-zh", {"mtdata": "A-b-1-zho_TW-eng"}, "'zho_TW', which cannot stand in for 'zh'"),
    ],
)
def test_a_source_that_cannot_serve(pair, source, message):
    with pytest.raises(IsomtError, match=message):
        part_of(pair, source)


@pytest.mark.parametrize(("pair", "column"), [("en-pt", "sim"), ("en-pt-BR", "claro")])
def test_a_study_remembers_the_region_as_typed(tmp_path, pair, column):
    (file := tmp_path / "a.tsv").write_text("en\tpt\tpt-BR\nyes\tsim\tclaro\n")
    reading = part_of(pair, {"tsv": str(file)}).reading
    read_part([file], reading, "label", tmp_path / "part", tmp_path / "record")
    assert list(read_pairs(tmp_path / "part")) == [("yes", column)]
