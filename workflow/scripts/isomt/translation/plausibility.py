"""A model with a wrong dictionary or language order still gives scores. Only its loss tells."""

import math
from dataclasses import replace

from isomt.specs import Direction
from isomt.storage.bitext import Pair
from isomt.translation.model_files import ModelCard
from isomt.translation.translator import Example, Translator

_OF_CHANCE = 0.9  # of the loss of guessing uniformly
_MOST_UNKNOWN = 0.2
_CLEARLY_LOWER = 0.98
# Of the loss with wrong sources. flan-t5-small has 0.69, and with wrong embeddings 0.98.
_USES_SOURCE = 0.95
_SENTENCES_TO_COMPARE = 100


def _unknown_share(translator: Translator, examples: list[Example]) -> float:
    shares = []
    for side, unknown in zip(("encoder", "decoder"), translator.unknown_ids, strict=True):
        read = filter(None, (example.side(side) for example in examples))
        ids = [tokens.ids[position] for tokens in read for position in tokens.content]
        shares.append(sum(token == unknown for token in ids) / max(1, len(ids)))
    return max(shares)


def _with_tag(direction: Direction, tag: str, rival: str) -> Direction:
    return replace(
        direction,
        source_tag=rival if direction.source_tag == tag else direction.source_tag,
        target_tag=rival if direction.target_tag == tag else direction.target_tag,
    )


def _share_of_loss_with_wrong_sources(
    translator: Translator, direction: Direction, pairs: list[Pair]
) -> float:
    """A target's wrong source is the one before its own. It is 0 if all sources are the same."""
    rows = [row for row, (source, _) in enumerate(pairs) if source != pairs[row - 1][0]]
    if not rows:
        return 0.0
    right = translator.examples([pairs[row] for row in rows], direction)
    wrong = translator.examples([(pairs[row - 1][0], pairs[row][1]) for row in rows], direction)
    return translator.loss(right) / translator.loss(wrong)


def unknown_tokens_fault(translator: Translator, examples: list[Example]) -> str | None:
    if (share := _unknown_share(translator, examples)) <= _MOST_UNKNOWN:
        return None
    return (
        f"{share:.0%} of a side's tokens are unknown. Most likely the tokenizer and the "
        "dictionary do not belong together, or the model does not know this language"
    )


def likely_fault(
    translator: Translator, card: ModelCard, direction: Direction, pairs: list[Pair], loss: float
) -> str | None:
    examples = translator.examples(pairs, direction)
    if fault := unknown_tokens_fault(translator, examples):
        return fault
    if (share := translator.stray_share()) > _MOST_UNKNOWN:
        return (
            f"{share:.0%} of the dictionary is not in the SentencePiece model. Most likely one of "
            "them is another model's"
        )
    if not loss < _OF_CHANCE * (chance := math.log(translator.vocabulary_size)):
        return (
            f"guessing would give {chance:.2f}. Most likely the dictionary is another model's or "
            "in another order, the tags are misplaced, or the model does not know this pair"
        )
    few = pairs[:_SENTENCES_TO_COMPARE]
    as_given = translator.loss(examples[:_SENTENCES_TO_COMPARE]) if card.language_tags else loss
    for tag in dict.fromkeys(filter(None, (direction.target_tag, direction.source_tag))):
        for other in card.language_tags:
            rival = translator.loss(translator.examples(few, _with_tag(direction, tag, other)))
            if rival < _CLEARLY_LOWER * as_given:
                return (
                    f"on a sample, {other} in place of {tag} lowers it from {as_given:.2f} to "
                    f"{rival:.2f}. Most likely `languages` is not in the order used in training"
                )
    if "target_dictionary" in card.files:
        most, cause = _CLEARLY_LOWER, "the source's dictionary is wrong"
    elif card.kind == "huggingface" and examples[0].encoder:
        most = _USES_SOURCE
        cause = (
            "the model was not trained to translate this pair, it needs another `prompt`, or its "
            "tokenizer or embeddings are another model's"
        )
    else:
        return None
    if _share_of_loss_with_wrong_sources(translator, direction, few) > most:
        return f"wrong sources do just as well. Most likely {cause}"
    return None
