"""What was found about imported models, in a few sentences."""

from collections import Counter
from collections.abc import Iterator
from math import isnan

from isomt.geometry.intervals import Estimate, mean
from isomt.inference.comparisons import Import
from isomt.inference.scores import Scores
from isomt.inference.side_by_side import FIRST_WAY, Contrast, SideBySide, Stack
from isomt.inference.ways import BESIDE_CONTENT, Way

_MOST_IN_BRIEF = 3
_DOUBTS = {"undecided": "may come from the way of measuring", "unclear": "may be chance"}
UNIT = (
    "The dimensions that a last layer uses are its debiased participation ratio, without special "
    "and prompt tokens. Standardising first gives each dimension the same variance."
)


def _dimensions(models: SideBySide, stack: Stack, way: Way) -> float:
    return mean([models.dimensions(stack, pair, way) for pair in models.pairs(stack)]).value


def _of_a_stack(models: SideBySide, stack: Stack) -> str:
    plain, standardised = (
        _dimensions(models, stack, way) for way in (FIRST_WAY, BESIDE_CONTENT[0])
    )
    used = f"{plain:.1f} of {models.width(stack):,} dimensions"
    return f"the {stack.side} uses {used} ({standardised:.1f} standardised)"


def _of_a_model(scores: Scores, models: SideBySide, model: Import) -> str:
    sides = ", and ".join(_of_a_stack(models, stack) for stack in models.stacks_of(model))
    keys = {"experiment": model.experiment, "group": model.group, "model": model.model}
    frame = scores.frame[scores.frame["metric"] == "bleu"]
    rows = frame[(frame[list(keys)] == list(keys.values())).all(axis=1)]
    bleu = ", ".join(f"{row.value:.1f} on {row.pair}" for row in rows.itertuples())
    return f"In {model.model}, {sides}." + f" Its BLEU is {bleu}." * bool(bleu)


def _amount(difference: Estimate) -> str:
    return f"{abs(difference.value):.1f} {'more' if difference.value > 0 else 'fewer'}"


def _of_a_contrast(contrast: Contrast) -> str:
    compared, baseline, difference = contrast.compared, contrast.baseline, contrast.difference
    other = f"its {baseline.side}" if baseline.model == compared.model else f"{baseline.model}’s"
    if isnan(difference.value):
        return f"Too few documents to set {compared.model}’s {compared.side} against {other}."
    amount = _amount(difference)
    low, high = sorted(end * (1 if difference.value > 0 else -1) for end in difference.interval)
    found = (
        f"{compared.model}’s {compared.side} uses {amount} dimensions than {other} (95% interval "
        f"{low:.1f} to {high:.1f})"
    )
    against = " and ".join(
        f"{_amount(contrast.differences[way])} {way.words}" for way in contrast.ways_that_disagree
    )
    sentence = {
        "undecided": f"Undecided: {found}, but {against}.",
        "unclear": f"Unclear: {found}, which may be chance.",
    }.get(contrast.outcome, f"Clear: {found}, and no other way of measuring disagrees.")
    return sentence + f" Their CKA is {contrast.cka:.2f}." * (not isnan(contrast.cka))


def _is_between_checkpoints(model: Import, imports: list[Import]) -> bool:
    steps = [other.step for other in imports if other.run == model.run and other.step is not None]
    return model.step is not None and min(steps) < model.step < max(steps)


def _shown(models: SideBySide) -> list[Import]:
    return [model for model in models.imports if not _is_between_checkpoints(model, models.imports)]


def _tally(outcomes: Counter[str]) -> str:
    if not outcomes:
        return ""
    doubted = {words: outcomes[outcome] for outcome, words in _DOUBTS.items() if outcomes[outcome]}
    if outcomes.total() == 1:
        return f"The difference {next(iter(doubted), 'is clear')}. "
    clear = outcomes.total() - sum(doubted.values())
    counts = [f"{clear} {'is' if clear == 1 else 'are'} clear"]
    counts += [f"{count} {words}" for words, count in doubted.items()]
    return f"Of {outcomes.total()} differences between models and sides, {' and '.join(counts)}. "


def imported_in_brief(scores: Scores) -> tuple[str, str]:
    """What was found, and how surely."""
    models = SideBySide(scores)
    shown, uses = _shown(models), []
    for model in shown[:_MOST_IN_BRIEF]:
        sides = (
            f"{_dimensions(models, stack, FIRST_WAY):.1f} of {models.width(stack):,} "
            f"in its {stack.side}"
            for stack in models.stacks_of(model)
        )
        uses.append(f"{model.model} uses {' and '.join(sides)}")
    further = f" {len(shown) - len(uses)} more models follow below." * (len(shown) > len(uses))
    outcomes = Counter(
        models.contrast(stacks, models.pairs(stacks[0])).outcome
        for model in shown
        for stacks in models.stacks_to_contrast(model)
    )
    return (
        "Hidden states seldom spread over all of their dimensions. At the last layer, "
        f"{'; '.join(uses)}.{further}",
        _tally(outcomes) + "The numbers hold for these very models, and not for another training.",
    )


def summarise_imported(scores: Scores) -> Iterator[str]:
    """Each model, and then each contrast, as means over its pairs."""
    models = SideBySide(scores)
    shown = _shown(models)
    has_several_places = len({(model.experiment, model.group) for model in shown}) > 1

    def placed(model: Import, sentence: str) -> str:
        return f"({model.experiment}, {model.group}) " * has_several_places + sentence

    yield from (placed(model, _of_a_model(scores, models, model)) for model in shown)
    for model in shown:
        if model.counterpart and not any(models.against_counterpart(model)):
            reason = "since one is an encoder and the other a decoder. List like models first"
            yield placed(model, f"{model.model} is not set against {model.counterpart}, {reason}.")
        for stacks in models.stacks_to_contrast(model):
            yield placed(model, _of_a_contrast(models.contrast(stacks, models.pairs(stacks[0]))))
