"""The real mtdata, on stand-ins in its cache or on a loopback server. Nothing else is contacted."""

import gzip
import re

import pytest
import requests

from isomt.corpus.reading.documents import read_mtdata_documents
from isomt.corpus.reading.parts import read_mtdata_part
from isomt.downloads.cache import forget_incomplete
from isomt.downloads.closed_hosts import closed_host_warnings
from isomt.downloads.mtdata import download_mtdata
from isomt.downloads.mtdata_index import files_of, index_mtdata, look_up
from isomt.errors import IsomtError
from isomt.specs import Reading
from isomt.storage import bitext
from isomt.storage.files import read_json
from support import stand_ins
from support.server import serving
from support.text import EN, ROOT, RU, as_tsv, clean_pairs

pytestmark = pytest.mark.slow
TRAIN, DEV = clean_pairs("train", "ru", 200), clean_pairs("dev", "ru", 30)


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    cache = tmp_path_factory.mktemp("mtdata")
    index_mtdata(cache / "index.json")
    return cache


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    def get(session, address, real=requests.Session.get, **options):
        assert address.startswith("http://127.0.0.1:"), f"the cache lacks {address}"
        return real(session, address, **options)

    monkeypatch.setattr(requests.Session, "get", get)
    monkeypatch.setattr("time.sleep", lambda seconds: None)


def fetch_and_read(dataset, cache, folder):
    download_mtdata(dataset, cache / "index.json", folder / "receipt")
    outputs = (folder / "part", folder / "part.json")
    read_mtdata_part(
        dataset, cache / "index.json", folder / "receipt", Reading("mtdata", [EN, RU]), *outputs
    )
    return list(bitext.read_pairs(outputs[0])), read_json(outputs[1])


def seed(cache, dataset, content):
    entry = look_up(dataset, cache)
    stand_ins.seed_cache(cache, entry.url, entry.filename, content)


def test_every_id_of_the_paper_is_in_the_index(cache):
    ids = re.findall(r"mtdata: ([\w.-]+)", (ROOT / "config/config.yaml").read_text())
    assert len(ids) == 78
    assert [str(look_up(dataset, cache).did) for dataset in ids] == ids
    assert closed_host_warnings(ids) == []
    with pytest.raises(IsomtError, match=f"did you mean '{stand_ins.NEWS_COMMENTARY}'"):
        look_up("Statmt-news_comentary-16-eng-rus", cache)


def test_tsv_and_sgml(cache, tmp_path):
    stand_ins.seed_wmt(cache, [*TRAIN, ("", ""), ("stray\rreturn", "возврат")], DEV)
    pairs, record = fetch_and_read(stand_ins.NEWS_COMMENTARY, cache, tmp_path)
    assert (pairs, record["dropped"]) == ([*TRAIN, ("stray return", "возврат")], {"empty_row": 1})
    assert fetch_and_read(stand_ins.NEWSTEST, cache, tmp_path)[0] == DEV
    ids = tmp_path / "documents"
    read_mtdata_documents(stand_ins.NEWSTEST, cache / "index.json", tmp_path / "part", None, ids)
    assert read_json(ids)["rows"] == [[f"news.{row // 3}", *pair] for row, pair in enumerate(DEV)]


def test_moses_and_tmx_in_zip_files(cache, tmp_path):
    sides = {
        f"UNPC.en-ru.{code}": "\n".join(p[i] for p in TRAIN) for i, code in enumerate(("en", "ru"))
    }
    seed(cache, "OPUS-unpc-v1.0-eng-rus", stand_ins.zipped(sides))
    assert fetch_and_read("OPUS-unpc-v1.0-eng-rus", cache, tmp_path)[0] == TRAIN
    side = '<tuv xml:lang="{}"><seg>{}</seg></tuv>'.format
    units = [
        side("ru-RU", "Да") + side("en", "A &amp; B"),
        side("en", "No"),
        side("de", "Ja") + side("fr", "Oui"),
    ]
    tmx = {"airbaltic.en-ru.tmx": f"<tmx><body><tu>{'</tu><tu>'.join(units)}</tu></body></tmx>"}
    seed(cache, "Tilde-airbaltic-1-eng-rus", stand_ins.zipped(tmx))
    pairs, record = fetch_and_read("Tilde-airbaltic-1-eng-rus", cache, tmp_path)
    assert (pairs, record["dropped"]) == (
        [("A & B", "Да")],
        {"empty_side": 1, "other_languages": 1},
    )


def test_a_tmx_segment_goes_on_after_an_inline_tag(cache, tmp_path):
    segments = {"en": "The vote was <hi>not</hi> held<ph>&lt;/b></ph>", "ru": "<hi>Не</hi> было"}
    sides = (f'<tuv xml:lang="{tag}"><seg>{text}</seg></tuv>' for tag, text in segments.items())
    entry = look_up("Tilde-worldbank-1-eng-rus", cache)
    tmx = f"<tmx><body><tu>{''.join(sides)}</tu></body></tmx>"
    seed(cache, str(entry.did), stand_ins.zipped({entry.in_paths[0].replace("*", "bank"): tmx}))
    pairs, record = fetch_and_read(str(entry.did), cache, tmp_path)
    assert pairs == [("The vote was not held", "Не было")]
    assert record["repaired"] == {"formatting_code": 1}


def test_a_dataset_is_taken_from_the_sites_own_mtdata_cache(cache, tmp_path):
    dataset = "Statmt-wikititles-3-rus-eng"
    seed_at = look_up(dataset, cache).url, "any name.tsv"
    text = as_tsv(pair[::-1] for pair in TRAIN)
    stand_ins.seed_cache(tmp_path / "site", *seed_at, text.encode())
    download_mtdata(dataset, cache / "index.json", tmp_path / "receipt", [tmp_path / "site"])
    assert fetch_and_read(dataset, cache, tmp_path)[0] == TRAIN


def test_short_rows_of_a_csv_are_counted(cache, tmp_path, monkeypatch):
    dataset = "Tilde-czechtourism-1-eng-rus"
    entry = look_up(dataset, cache)
    monkeypatch.setattr(entry, "in_ext", "csvwithheader")
    seed(cache, dataset, stand_ins.zipped({entry.in_paths[0]: 'en,ru\n"Yes, sir",Да\nAlone\n'}))
    pairs, record = fetch_and_read(dataset, cache, tmp_path)
    assert (pairs, record["dropped"]) == ([("Yes, sir", "Да")], {"header": 1, "empty_side": 1})


def test_a_dataset_of_many_tables(cache, tmp_path):
    dataset = "Statmt-yandex-wmt22-eng-rus"
    entry = look_up(dataset, cache)
    members = {name: as_tsv([TRAIN[index]]) for index, name in enumerate(entry.in_paths)}
    seed(cache, dataset, stand_ins.zipped(members))
    assert fetch_and_read(dataset, cache, tmp_path)[0] == TRAIN[:10]


def test_through_a_server(cache, tmp_path, monkeypatch):
    wikimatrix, crawl = "Facebook-wikimatrix-1-eng-rus", "Statmt-commoncrawl_wmt13-1-rus-eng"
    with serving() as server:
        for dataset in (wikimatrix, crawl):
            monkeypatch.setattr(look_up(dataset, cache), "url", f"{server.url}/{dataset}")
        with pytest.raises(IsomtError, match="404"):
            fetch_and_read(wikimatrix, cache, tmp_path)
        scored = as_tsv((f"1.1\t{source}", target) for source, target in TRAIN)
        server.files[f"/{wikimatrix}"], server.drops = gzip.compress(scored.encode()), [999]
        assert fetch_and_read(wikimatrix, cache, tmp_path)[0] == TRAIN
        server.files[f"/{crawl}"] = stand_ins.tgz({"../escaped": "x"})
        with pytest.raises(IsomtError, match="points outside its folder"):
            fetch_and_read(crawl, cache, tmp_path)
    assert not list(cache.rglob("escaped"))


@pytest.mark.parametrize(
    ("dataset", "replacement"),
    [
        ("ELRC-acts_ukrainian-1-eng-ukr", "OPUS-elrc_5179_acts_ukrainian-v1-eng-ukr"),
        ("Neulab-tedtalks_train-1-eng-deu", "OPUS-neulab_tedtalks-v1-"),
        ("Flores-flores200_dev-1-eng-ukr", "flores200_dataset/dev/ukr_SCRIPT.dev"),
    ],
)
def test_an_id_on_a_closed_host_names_its_replacement(cache, dataset, replacement):
    assert replacement in closed_host_warnings([str(look_up(dataset, cache).did)])[0]


def test_a_deleted_file_is_fetched_again(cache, tmp_path, monkeypatch):
    dataset = "Statmt-commoncrawl_wmt13-1-deu-eng"
    entry = look_up(dataset, cache)
    with serving() as server:
        monkeypatch.setattr(entry, "url", f"{server.url}/crawl.tgz")
        server.files["/crawl.tgz"] = stand_ins.tgz(dict.fromkeys(entry.in_paths, "Text\n"))
        first, _ = fetch_and_read(dataset, cache, tmp_path)
        forget_incomplete([tmp_path / "receipt"], cache, [])
        assert (tmp_path / "receipt").exists()
        files_of(entry, cache)[entry.url].unlink()
        forget_incomplete([tmp_path / "receipt"], cache, [])
        assert not (tmp_path / "receipt").exists()
        assert fetch_and_read(dataset, cache, tmp_path)[0] == first and len(server.requests) == 2
