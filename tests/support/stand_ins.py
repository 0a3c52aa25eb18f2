"""Bundled text in the formats of the corpora that cannot be shipped."""

import gzip
import hashlib
import io
import tarfile
import zipfile
from urllib.parse import urlparse
from xml.sax.saxutils import escape

from support.text import as_tsv, clean_pairs

NEWS_COMMENTARY = "Statmt-news_commentary-16-eng-rus"
NEWSTEST = "Statmt-newstest_ruen-2020-rus-eng"
_FORMS = ("raw", "tok")


def tgz(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, text in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    return buffer.getvalue()


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def _ted_talks(count):
    """Three sentences a talk. A sentence has a <TALK:TIME> for each of its captions."""
    captions = (range(1 + row % 2) for row in range(count))
    return [
        "".join(f"<{row // 3}:{2000 * (2 * row + caption)}> " for caption in of_row)
        for row, of_row in enumerate(captions)
    ]


def ted_archive(targets, train=300, dev=40):
    """With the members of release v0.2, whose training ids fit only its `clean` text."""
    members = {}
    for target in targets:
        for split, count in (("train", train), ("dev", dev), ("test1", dev)):
            pair = f"en-{target}"
            text = clean_pairs("train" if split == "train" else "dev", target, count)
            raw, tok = (
                f"multitarget-ted/{pair}/{form}/ted_{split}_{pair}.{form}" for form in _FORMS
            )
            for language, side in zip(("en", target), zip(*text, strict=True), strict=True):
                members[f"{raw}.{language}"] = [f" {sentence} " for sentence in side]
                members[f"{tok}.{language}"] = [sentence.lower() for sentence in side]
                if split == "train":
                    members[f"{tok}.clean.{language}"] = members[f"{tok}.{language}"][1:]
            if split == "train":
                members[f"{tok}.clean.seekvideo"] = _ted_talks(count)[1:]
            else:
                members[f"{tok}.seekvideo"] = _ted_talks(count)
    return tgz({name: "".join(f"{line}\n" for line in lines) for name, lines in members.items()})


def sgml(kind, sentences):
    """Three sentences a document."""
    documents = ""
    for start in range(0, len(sentences), 3):
        numbered = enumerate(sentences[start : start + 3], 1)
        segments = "".join(f'<seg id="{i}">{escape(text)}</seg>\n' for i, text in numbered)
        documents += f'<doc sysid="ref" docid="news.{start // 3}">\n<p>\n{segments}</p>\n</doc>\n'
    return f'<{kind} setid="newstest2020">\n{documents}</{kind}>\n'


def seed_cache(cache, address, name, content):
    """With the file and its flag in place, no request is made."""
    key = hashlib.md5(address.encode()).hexdigest()
    path = cache / urlparse(address).hostname / key[:4] / key[4:] / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    path.with_name(f"{name}._valid").touch()


def seed_wmt(cache, train, dev):
    """News Commentary as gzipped TSV, and newstest2020 (Russian first) as SGML in a tar file."""
    address = "http://data.statmt.org/news-commentary/v16/training/news-commentary-v16.en-ru.tsv.gz"
    seed_cache(cache, address, "news_commentary.tsv.gz", gzip.compress(as_tsv(train).encode()))
    members = {
        "sgm/newstest2020-ruen-src.ru.sgm": sgml("srcset", [ru for _, ru in dev]),
        "sgm/newstest2020-ruen-ref.en.sgm": sgml("refset", [en for en, _ in dev]),
    }
    address = "http://data.statmt.org/wmt20/translation-task/test.tgz"
    seed_cache(cache, address, "wmt20tests.tgz", tgz(members))
