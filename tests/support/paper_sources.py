"""A stand-in for every address of the paper's config: bundled text, in that source's format."""

import gzip
from collections import defaultdict
from itertools import islice
from pathlib import Path
from xml.sax.saxutils import escape

from isomt.corpus.filtering.fitting_text import Fitting
from isomt.corpus.filtering.similarity_store import LASER_FILES
from isomt.downloads.closed_hosts import FLORES_200
from isomt.downloads.mtdata_index import look_up
from isomt.sources.ted import TED_ADDRESS
from isomt.study.config.filters import PAPER_ENCODER, PAPER_IDENTIFIER
from support.jobs import start_job
from support.stand_ins import sgml, ted_archive, tgz, zipped
from support.text import CORPORA, ENVS, as_tsv, clean_pairs, lid_176

_CODES = {"eng": "en", "rus": "ru", "zho": "zh", "deu": "de", "ukr": "uk"}
_TARGETS = ("ru", "zh", "de", "uk")
_PAIRS_A_PART = {"train": 40, "dev": 20}


def _text(sentences):
    return "".join(f"{sentence}\n" for sentence in sentences)


def _tmx(codes, pairs):
    def unit(pair):
        sides = zip(codes, map(escape, pair), strict=True)
        return "".join(f'<tuv xml:lang="{code}"><seg>{text}</seg></tuv>' for code, text in sides)

    units = _text(f"<tu>{unit(pair)}</tu>" for pair in pairs)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<tmx><header/><body>\n{units}</body></tmx>\n'


def _members(entry, codes, pairs):
    names = [name.replace("*", f"{entry.did.name}.{'-'.join(codes)}") for name in entry.in_paths]
    sides = list(zip(*pairs, strict=True))
    if entry.in_ext == "sgm":
        return {names[0]: sgml("srcset", sides[0]), names[1]: sgml("refset", sides[1])}
    if entry.in_ext == "tmx":
        return {names[0]: _tmx(codes, pairs)}
    if entry.in_ext == "tsv":
        return {name: as_tsv(pairs[index :: len(names)]) for index, name in enumerate(names)}
    return dict(zip(names, map(_text, sides), strict=True))


def _plain_files(entry, pairs):
    if not isinstance(entry.url, str):
        return dict(zip(entry.url, map(_text, zip(*pairs, strict=True)), strict=True))
    scores = "1.1\t" * (entry.cols[0] if entry.cols else 0)  # as in WikiMatrix
    return {entry.url: as_tsv((scores + first, second) for first, second in pairs)}


def _mtdata_files(parts, cache):
    unused = {
        (split, target): iter(clean_pairs(split, target))
        for split in _PAIRS_A_PART
        for target in _TARGETS
    }
    files, archives = {}, defaultdict(dict)
    for part in parts:
        entry, target = look_up(part.source.mtdata, cache), part.pair.removeprefix("en-")
        codes = [_CODES[language.lang] for language in entry.did.langs]
        pairs = islice(unused[part.split, target], _PAIRS_A_PART[part.split])
        pairs = [pair if codes[0] == "en" else pair[::-1] for pair in pairs]
        if entry.is_archive:
            archives[entry.url] |= _members(entry, codes, pairs)
            continue
        for address, text in _plain_files(entry, pairs).items():
            packed = address.endswith(".gz")
            files[address] = gzip.compress(text.encode()) if packed else text.encode()
    for address, members in archives.items():
        files[address] = (zipped if address.endswith(".zip") else tgz)(members)
    return files


def _flores():
    english, ukrainian = zip(*clean_pairs("dev", "uk", 40), strict=True)
    members = {"eng_Latn": english, "ukr_Cyrl": ukrainian}
    return tgz(
        {f"./flores200_dataset/dev/{name}.dev": _text(side) for name, side in members.items()}
    )


def _laser_files(study, folder):
    """An encoder in LASER's format that is fitted on the bundled text."""
    languages = [study.language(tag) for tag in ("en", *_TARGETS)]
    texts = [CORPORA / f"multiparallel/train.{language.code}.xz" for language in languages]
    fitting = Fitting(languages, 48, 3, 6000, 1700)
    arguments = {"texts": texts, "fitting": fitting, "store": folder, "output": folder / "encoder"}
    job = start_job(
        ENVS / "embed/bin/python", "corpus.filtering.fit_encoder:fit_encoder", arguments
    )
    log = job.communicate()[0]
    assert job.returncode == 0, log
    addresses = PAPER_ENCODER["laser"].values()
    return {
        address: (folder / "encoder" / name).read_bytes()
        for address, name in zip(addresses, LASER_FILES, strict=True)
    }


def stand_ins_for(plan, folder: Path):
    """Each address's bytes."""
    parts = [part for part in plan.parts if part.source.mtdata]
    return {
        **_mtdata_files(parts, folder / "mtdata"),
        **_laser_files(plan.study, folder),
        TED_ADDRESS: ted_archive(_TARGETS),
        FLORES_200: _flores(),
        PAPER_IDENTIFIER["model"]["at"]: lid_176().read_bytes(),
    }
