import numpy as np
import pytest

import isomt
from isomt.corpus.reading.documents import read_documents
from isomt.errors import IsomtError
from isomt.geometry.documents import Documents
from isomt.geometry.intervals import debiased_isoscore, units_of
from isomt.sources import DocumentIds
from isomt.sources.ted import Ted
from isomt.specs import Reading
from isomt.storage import bitext
from isomt.storage.features import sentence_ids
from isomt.storage.files import read_json
from support.stand_ins import ted_archive, tgz
from support.text import EN, RU

PAIRS = [(f"source {row}", f"target {row}") for row in range(36)]
IDS = [f"news\tстатья {row // 3}" for row in range(36)]


def read(folder, content, where=DocumentIds(None), pairs=PAIRS, max_lines=None):  # noqa: B008
    bitext.write_pairs(folder / "part", pairs)
    (folder / "ids").write_bytes(content)
    read_documents(folder / "part", folder / "ids", where, max_lines, folder / "out")
    return [document for document, *_ in read_json(folder / "out")["rows"]]


def ids_of(pairs):
    return np.stack([sentence_ids(side) for side in zip(*pairs, strict=True)], axis=1)


@pytest.mark.parametrize(
    ("encoding", "end"), [("utf-8", "\n"), ("utf-8-sig", " \r\n"), ("utf-16", "\r\n\r\n")]
)
def test_ids_as_people_save_them(tmp_path, encoding, end):
    assert read(tmp_path, "".join(document + end for document in IDS).encode(encoding)) == IDS


def test_a_file_of_another_length_is_refused_unless_the_text_is_cut(tmp_path):
    content = "\n".join(["docid", *IDS]).encode()
    with pytest.raises(IsomtError, match=r"ids has 37 document ids for 36 sentence pairs.*header"):
        read(tmp_path, content)
    with pytest.raises(IsomtError, match="37 document ids"):
        read(tmp_path, content, max_lines=1000)
    assert len(read(tmp_path, content, max_lines=36)) == 36


def test_two_parts_may_number_their_documents_alike(tmp_path):
    for name, pairs in {"a": PAIRS[:18], "b": PAIRS[18:]}.items():
        read(tmp_path, "\n".join(IDS[:18]).encode(), pairs=pairs)
        (tmp_path / "out").rename(tmp_path / name)
    assert Documents.read([tmp_path / "a", tmp_path / "b"], []).count(ids_of(PAIRS)) == 12


def test_teds_talks_are_used_and_an_archive_without_them_still_serves(tmp_path, capsys):
    where = Ted("dev", None).document_ids(Reading("files", [EN, RU]))
    assert read(tmp_path, ted_archive(["ru"], dev=36), where) == [
        str(row // 3) for row in range(36)
    ]
    assert read(tmp_path, tgz({"other": ""}), where) == []
    assert "each block counts as one document" in capsys.readouterr().err


def test_a_sentence_that_recurs_joins_no_documents_and_another_pair_inherits_them(tmp_path):
    pairs = [("Thank you.", "Спасибо.") if row % 3 == 2 else pair for row, pair in enumerate(PAIRS)]
    read(tmp_path, "\n".join(IDS).encode(), pairs=pairs)
    documents = Documents.read([tmp_path / "out"], [])
    units = units_of(documents.in_place_of(ids_of(pairs)))
    assert sorted(np.bincount(units)) == [2] * 11 + [14] and documents.count(ids_of(pairs)) == 12
    chinese = ids_of([(source, f"中文 {source}") for source, _ in pairs])
    assert (documents.in_place_of(chinese) == documents.in_place_of(ids_of(pairs))).all()


def units_in(folder, *parts, id_files=()):
    """Of a set that is joined from these parts."""
    paths = [folder / "en-ru/parts" / str(number) for number in range(len(parts))]
    for path, pairs in zip(paths, parts, strict=True):
        bitext.write_pairs(path, pairs)
    rows = ids_of([pair for pairs in parts for pair in pairs])
    return Documents.read(list(id_files), paths).in_place_of(rows)


def numbered(count, name="row"):
    return [(f"{name} {row}", f"строка {name} {row}") for row in range(1000, 1000 + count)]


@pytest.mark.parametrize(("documents", "rows_without"), [(5, 0), (9, 0), (3, 0), (3, 10)])
def test_few_documents_are_used_and_too_few_give_no_score(tmp_path, documents, rows_without):
    random, pairs = np.random.default_rng(0), numbered(900)
    document = np.arange(900) * documents // 900
    points = random.standard_normal((900 + rows_without, 30))
    points[:900] += 0.7 * random.standard_normal((documents, 30))[document]
    read(tmp_path, "\n".join(map(str, document)).encode(), pairs=pairs)
    whole = pairs + numbered(rows_without, "loose")
    found = debiased_isoscore(points, units_in(tmp_path, whole, id_files=[tmp_path / "out"]))
    if documents < 5:
        assert not found.is_known
    else:
        assert found.value == pytest.approx(isomt.estimate(points, document).value)
        assert found.value > 1.3 * isomt.estimate(points).value


def test_a_set_without_ids_is_cut_into_runs_that_each_cross_all_its_parts(tmp_path):
    units = units_of(units_in(tmp_path, numbered(120), numbered(60, "other")))
    assert np.bincount(units).tolist() == [15] * 12
    assert set(units[:10]) == set(units[120:125]) == {units[0]}


def test_neighbours_in_a_set_that_is_sorted_by_length_share_no_run(tmp_path):
    pairs = [
        (source + "!" * (row // 7), target) for row, (source, target) in enumerate(numbered(600))
    ]
    units = units_of(units_in(tmp_path, pairs))
    assert units.max() == 11 and (units[1:] == units[:-1]).mean() < 0.15


@pytest.mark.parametrize(("documents", "rows_without", "used"), [(3, 20, 3), (12, 36, 0)])
def test_rows_without_an_id_are_no_documents(tmp_path, documents, rows_without, used):
    read(tmp_path, "\n".join(str(row % documents) for row in range(36)).encode())
    others = numbered(rows_without)
    assert Documents.read([tmp_path / "out"], []).count(ids_of(PAIRS + others)) == used


@pytest.mark.parametrize(
    "pairs", [["en-de", "en-ru"], ["de-en", "ru-en"], ["de-en", "ru-zh", "en-ru"]], ids=" ".join
)
def test_translations_of_one_document_are_one_unit_in_any_direction(tmp_path, pairs):
    texts = {
        pair: [tuple(f"{language} {row}" for language in pair.split("-")) for row in range(36)]
        for pair in pairs
    }
    for pair, text in texts.items():
        (tmp_path / pair).mkdir()
        read(tmp_path / pair, "\n".join(IDS).encode(), pairs=text)
    documents = Documents.read([tmp_path / pair / "out" for pair in pairs], [])
    pooled = np.concatenate([documents.in_place_of(ids_of(text)) for text in texts.values()])
    assert np.bincount(units_of(pooled)).tolist() == [3 * len(pairs)] * 12


def test_a_document_keeps_its_id_beside_a_pair_that_shares_half_of_its_lines(tmp_path):
    other = [(source + "!" * (row % 2), f"andere {row}") for row, (source, _) in enumerate(PAIRS)]
    for name, pairs in {"en-de": other, "en-ru": PAIRS}.items():
        (tmp_path / name).mkdir()
        read(tmp_path / name, "\n".join(IDS).encode(), pairs=pairs)
    alone = Documents.read([tmp_path / "en-ru/out"], [])
    beside = Documents.read([tmp_path / "en-de/out", tmp_path / "en-ru/out"], [])
    assert beside.count(ids_of(PAIRS)) == 12
    assert (beside.in_place_of(ids_of(PAIRS)) == alone.in_place_of(ids_of(PAIRS))).all()
