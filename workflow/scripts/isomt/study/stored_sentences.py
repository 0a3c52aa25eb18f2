"""The text behind the rows of a features file."""

from collections import defaultdict, deque
from pathlib import Path

import numpy as np
import pandas as pd

from isomt.errors import IsomtError
from isomt.specs import source_of, target_of
from isomt.storage.bitext import Pair, read_pairs
from isomt.storage.features import Features, sentence_ids
from isomt.storage.files import read_json


def _documents_of(pairs: list[Pair], id_files: list[Path]) -> list[str | None]:
    """A pair that recurs takes its documents in their order. The ids may list it reversed."""
    waiting: dict[frozenset[str], deque[str]] = defaultdict(deque)
    for path in id_files:
        for document, *sides in read_json(path)["rows"]:
            waiting[frozenset(sides)].append(document)
    queues = (waiting[frozenset(pair)] for pair in pairs)
    return [queue.popleft() if queue else None for queue in queues]


def sentences_of(file: Features, side: str, study: Path, id_files: list[Path]) -> pd.DataFrame:
    pair, (corpus, split) = file.path.stem, file.path.parent.name.split(".")
    path = study / "corpora" / corpus / pair / f"{split}.tsv.zst"
    if not path.exists():
        raise IsomtError(f"There is no {path}. Run the study again, or export it with --features.")
    pairs, is_source = list(read_pairs(path)), file.reads_the_source(side)
    texts = [source if is_source else target for source, target in pairs]
    if not np.array_equal(sentence_ids(texts), file["source_id" if is_source else "target_id"]):
        raise IsomtError(f"{path} has changed since the features were made. Run the study again.")
    language = source_of(pair) if is_source else target_of(pair)
    documents = pd.Series(_documents_of(pairs, id_files), dtype="str")
    return pd.DataFrame({"text": texts, "language": language, "document": documents, "pair": pair})
