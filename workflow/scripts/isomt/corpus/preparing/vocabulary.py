"""SentencePiece vocabularies whose ids are fairseq's, so that no mapping lies between them."""

import re
from itertools import chain
from pathlib import Path
from typing import Any

import sentencepiece

from isomt.corpus.preparing import extension
from isomt.corpus.preparing.settings import VocabularySpec
from isomt.corpus.sampling import sample_lines
from isomt.errors import IsomtError
from isomt.storage import bitext, store
from isomt.storage.digests import text_digest
from isomt.storage.files import whole_file, write_text
from isomt.storage.seals import seal

_SPECIAL_IDS = {"bos_id": 0, "pad_id": 1, "eos_id": 2, "unk_id": 3}
_LENGTH_SAMPLE_PAIRS = 100_000
# Unigram training sums floats by thread, so the result depends on their number.
_THREADS = 4


def load(model: Path) -> Any:
    return sentencepiece.SentencePieceProcessor(model_file=str(model))


def _sample_sentences(texts: list[Path], pairs: int) -> list[str]:
    batches = map(bitext.columns, sample_lines(texts, pairs))
    return [sentence for sources, targets in batches for sentence in sources + targets]


def _train(sentences: list[str], model: Path, **options: Any) -> None:
    with whole_file(model) as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(sentences),
            model_writer=file,
            num_threads=_THREADS,
            minloglevel=1,
            **_SPECIAL_IDS,
            **options,
        )


def too_small(setting: str, size: int, needed: int) -> IsomtError:
    roomy = -(-needed * 5 // 4 // 100) * 100
    return IsomtError(
        f"{setting} is {size}, too small for this text's characters, which take about {needed}. "
        f"Use {roomy} or more, or lower `character_coverage`. `vocabulary.bi` may give a size for "
        "each pair: {default: 1000, en-zh: 3000}."
    )


def _explain(error: RuntimeError, setting: str, size: int) -> Exception:
    if largest := re.search(r"value <= (\d+)", str(error)):
        return IsomtError(
            f"{setting} is {size}, more than this text can fill. "
            f"The largest size that works is {largest[1]}."
        )
    if smallest := re.search(r"required_chars\. \d+ vs (\d+)", str(error)):
        return too_small(setting, size, int(smallest[1]))
    return error


def _train_once(
    sentences: list[str], setting: str, store_folder: Path, output: Path, **options: Any
) -> None:
    folder = store.entry(store_folder, "vocabularies", [text_digest(sentences), options])
    try:
        store.build_once(folder, output, lambda path: _train(sentences, path, **options))
    except RuntimeError as error:
        raise _explain(error, setting, options["vocab_size"]) from None


def _extend(
    start: Path, texts: list[Path], spec: VocabularySpec, setting: str, store: Path, model: Path
) -> None:
    """Pieces are learnt only from the languages that the start has not seen."""
    sentences = [
        sentence
        for text, sides in zip(texts, spec.new_sides, strict=True)
        for side in sides
        for sentence in _side_of_sample(text, side, spec.max_sentences // len(texts))
    ]
    addition = model.with_name("addition.model") if sentences else None
    if addition:
        options: dict[str, Any] = {"vocab_size": spec.size, "hard_vocab_limit": False}
        options |= extension.options_like(start) | {"character_coverage": spec.character_coverage}
        _train_once(sentences, setting, store, addition, **options)
    extension.extend(start, spec.tags, addition, model)
    seal(model)


def _side_of_sample(text: Path, side: int, count: int) -> list[str]:
    return [line for lines in sample_lines([text], count) for line in bitext.columns(lines)[side]]


def train_vocabulary(
    texts: list[Path],
    vocabulary: VocabularySpec,
    setting: str,
    store: Path,
    model: Path,
    dictionary: Path,
    start: Path | None = None,
) -> None:
    """Learn a joint vocabulary or extend a starting model's, and write fairseq's dictionary."""
    if start:
        _extend(start, texts, vocabulary, setting, store, model)
    else:
        _train_once(
            _sample_sentences(texts, max(1, vocabulary.max_sentences // 2)),
            setting,
            store,
            model,
            vocab_size=vocabulary.size,
            model_type=vocabulary.type,
            normalization_rule_name=vocabulary.normalization,
            # Encoding never yields a control symbol, so a tag typed in a sentence stays text.
            control_symbols=vocabulary.tags,
            character_coverage=vocabulary.character_coverage,
            byte_fallback=vocabulary.byte_fallback,
            **({"hard_vocab_limit": False} if vocabulary.may_fall_short else {}),
        )
    write_text(dictionary, dictionary_text(load(model)))
    seal(dictionary)


def dictionary_text(processor: Any) -> str:
    pieces = processor.id_to_piece(list(range(len(_SPECIAL_IDS), len(processor))))
    return "".join(f"{piece} 1\n" for piece in pieces)


def train_length_model(parts: list[Path], size: int, store: Path, output: Path) -> None:
    """Learn the preliminary vocabulary in which step 4 counts subwords."""
    sentences = _sample_sentences(parts, _LENGTH_SAMPLE_PAIRS)
    # With more pieces than that, whole clauses of a script without spaces become one piece.
    fillable = len(set(chain.from_iterable(sentences))) + len(sentences) // 2
    _train_once(
        sentences,
        "the filter's length_vocabulary",
        store,
        output,
        vocab_size=min(size, fillable + len(_SPECIAL_IDS) + 1),  # and the mark of a word's start
        hard_vocab_limit=False,
        model_type="bpe",
        normalization_rule_name="identity",
        byte_fallback=False,
    )
