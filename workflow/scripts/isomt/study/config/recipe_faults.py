"""Faults of the recipes that a study trains with, its variants' included."""

from collections.abc import Iterator
from pathlib import Path

from pydantic import ValidationError

from isomt.errors import unknown
from isomt.sections import faults_in
from isomt.study.config.recipes import Recipe
from isomt.study.config.start_faults import faults_of_start
from isomt.study.config.study import Study
from isomt.study.variants import CONTROLS, MAIN_VARIANT, Variant
from isomt.translation.catalogue import missing_layers, recipe_faults, stock_catalogue


def _faults_of(recipe: Recipe) -> Iterator[str]:
    if recipe.user_dir is None:
        words = recipe.arch, recipe.options, recipe.language_layers
        yield from recipe_faults(stock_catalogue(), *words)
        return
    # Only fairseq can tell which words the user's code adds, so the job `check_recipe` does.
    folder = Path(recipe.user_dir)
    if not (folder / "__init__.py").is_file():
        yield f"user_dir: there is no '{folder}/__init__.py'; paths are relative to {Path.cwd()}"
    elif not folder.resolve().name.replace("-", "_").isidentifier():
        yield f"user_dir: Python cannot import a folder named '{folder.name}'; rename it"


def _unknown_decoder_sizes(main: Recipe, varied: Recipe) -> Iterator[str]:
    """A decoder-only variant keeps the decoder's size, which the user's own code may be setting."""
    if varied.arch != "transformer_lm" or main.arch in stock_catalogue()["architectures"]:
        return
    for size in ("layers", "attention_heads", "embed_dim", "ffn_embed_dim"):
        sides = ("decoder", "encoder") if size.endswith("dim") else ("decoder",)
        if not any(f"{side}_{size}" in varied.options for side in sides):
            yield (
                f"options.decoder_{size}: give it a value. This decoder-only variant keeps the "
                f"size of the decoder of '{main.arch}', which is set in your own code, where isomt "
                "cannot read it"
            )


def _faults_of_variant(study: Study, experiment: str, variant: Variant) -> Iterator[str]:
    if "tag" in variant.recipe and "bi" in variant.systems:
        yield (
            "tag: bi reads no tag, since a bilingual model has only one target language. Give this "
            "variant `of: multi`, so that it changes only the multilingual model"
        )
    try:
        recipe = study.recipe_of(experiment, variant)
    except ValidationError as invalid:
        yield from faults_in(invalid)
        return
    controls = [CONTROLS[name] for name in study.experiments[experiment].controls]
    yield from (
        faults := list(faults_of_start(study, recipe, controls * (variant is MAIN_VARIANT)))
    )
    if faults or recipe.fine_tunes_a_hub_model:
        return
    yield from _faults_of(recipe)
    yield from _unknown_decoder_sizes(study.recipe_of(experiment), recipe)
    if isinstance(sizes := recipe.vocabulary.bi, dict):
        pairs = {"default", *(pair for group in study.groups.values() for pair in group)}
        for pair in sorted(sizes.keys() - pairs):
            yield f"vocabulary.bi.{pair}: {unknown('pair', pair, pairs)}"


def _intervention_faults(study: Study, experiment: str) -> Iterator[str]:
    settings = study.experiments[experiment]
    layer = settings.intervention.layer
    recipe = study.recipe_of(experiment) if settings.recipe else None
    if layer and recipe and not (recipe.user_dir or recipe.fine_tunes_a_hub_model):
        for fault in missing_layers(stock_catalogue(), recipe.arch, recipe.options, [layer]):
            yield f"experiments.{experiment}.intervention.layer: {fault}"


def faults_of_recipes(study: Study) -> Iterator[str]:
    for name, experiment in study.experiments.items():
        for variant in [MAIN_VARIANT, *experiment.users_variants] if experiment.recipe else []:
            at = study.recipe_setting(name, variant)
            faults = list(_faults_of_variant(study, name, variant))
            yield from (at + ("" if fault.startswith(":") else ".") + fault for fault in faults)
            if faults and variant is MAIN_VARIANT:
                break  # every variant would repeat them
        else:
            yield from _intervention_faults(study, name)
