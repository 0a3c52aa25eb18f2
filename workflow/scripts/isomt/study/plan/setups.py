"""An experiment's sources and recipe, as the table of the setup tells them."""

from dataclasses import replace

from isomt.inference.comparisons import Evaluated, Setup
from isomt.study.config.recipes import Recipe
from isomt.study.config.study import Study
from isomt.study.plan.parts import Text

_CRITERIA = {"bleu": "BLEU", "chrf": "chrF", "loss": "validation loss"}
_ALGORITHMS = {"bpe": "SentencePiece BPE", "unigram": "SentencePiece unigram"}


def _sources(study: Study, corpus: str, pairs: list[str], split: str) -> dict[str, list[str]]:
    return {
        pair: [part.source.kind.label for part in Text(study, corpus, pair, split).parts]
        for pair in pairs
        if study.has_text(corpus, pair, split)
    }


def _architecture(recipe: Recipe) -> str:
    if not (start := recipe.init_from):
        return str(recipe.arch)
    how = f"with LoRA of rank {recipe.lora.rank}" if recipe.lora else "in full"
    return f"{start.hub_location or start.model}, fine-tuned {how}"


def setup_of(study: Study, evaluated: Evaluated) -> Setup:
    name, settings = evaluated.experiment, study.experiments[evaluated.experiment]
    pairs, corpus = study.pairs_of(name), study.corpora[settings.corpus]
    evaluation = _sources(study, evaluated.dev, pairs, evaluated.split)
    setup = Setup(name, corpus.label or settings.corpus, evaluation)
    if settings.models:
        origins = {
            model: study.imported[model].hub_location or study.imported[model].model
            for model in settings.models
        }
        return replace(
            setup,
            imported={model: origin or f"{model} (fairseq)" for model, origin in origins.items()},
        )
    recipe = study.recipe_of(name)
    return replace(
        setup,
        training=_sources(study, settings.corpus, pairs, "train"),
        is_filtered=corpus.filter is not None,
        architecture=_architecture(recipe),
        vocabulary="the starting model's"
        if recipe.init_from
        else _ALGORITHMS[recipe.vocabulary.type],
        selected_by=_CRITERIA[recipe.select_by],
        average=recipe.average,
    )
