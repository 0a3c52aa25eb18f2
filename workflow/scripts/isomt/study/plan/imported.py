"""The models that were trained elsewhere: where their files are, and how each is asked."""

from dataclasses import dataclass, replace
from itertools import takewhile

from isomt.inference.comparisons import Import
from isomt.specs import Direction
from isomt.storage.columns import START
from isomt.study.config.imported import FairseqFiles, Imported
from isomt.study.config.study import Study
from isomt.study.plan.layout import model_folder, on_disk
from isomt.study.plan.model import Model
from isomt.study.variants import MAIN_VARIANT, Variant
from isomt.text.languages import LanguagePair, name_of_variety, spellings
from isomt.translation.model_files import ModelCard

_ANY_LOSS = 1e6


@dataclass(frozen=True)
class ImportedModel(Model):
    @classmethod
    def named(cls, study: Study, experiment: str, group: str, name: str) -> "ImportedModel":
        offered = study.groups[group]
        translated = study.imported[name].translated or offered
        pairs = tuple(pair for pair in offered if pair in translated)
        return cls(study, experiment, group, name, MAIN_VARIANT, pairs)

    @property
    def description(self) -> Imported:
        return self.study.imported[self.system]

    @property
    def id(self) -> str:
        return f"{self.experiment}/{self.group}/{self.variant.name}/{self.system}/imported"

    @property
    def card(self) -> ModelCard:
        if stored := self.description.stored:
            return replace(stored.model.card, name=self.system)
        fairseq = self.description.fairseq
        if fairseq is None:
            described = self.description
            return ModelCard(
                self.system, "huggingface", ["folder"], dtype=described.dtype, chat=described.chat
            )
        tags = [fairseq.tag(language) for language in fairseq.languages]
        return ModelCard(self.system, "fairseq", list(fairseq.files), fairseq.extra_symbols, tags)

    @property
    def files(self) -> list[str]:
        if stored := self.description.stored:
            return list(map(str, stored.model.files))
        if fairseq := self.description.fairseq:
            return [on_disk(file) for file in fairseq.files.values()]
        return [model_folder(str(self.description.hub_location))]

    def direction(self, name: str) -> Direction:
        pair = LanguagePair.of(name)
        if fairseq := self.description.fairseq:
            return self._tagged_direction(pair, fairseq)
        prompt = self.description.prompt
        if stored := self.description.stored:
            if name in stored.pairs:
                return stored.directions[stored.pairs.index(name)]
            prompt = stored.directions[0].prompt
        source_names, target_names = map(self._names, pair.languages)
        return Direction(name, None, None, prompt, source_names, target_names)

    def _tagged_direction(self, pair: LanguagePair, fairseq: FairseqFiles) -> Direction:
        given_names = self.description.language_names
        source, target = (fairseq.tag(given_names.get(tag) or tag) for tag in pair.languages)
        before_source = {"source": source, "target": target, None: None}[fairseq.encoder_tag]
        return Direction(str(pair), before_source, target if fairseq.decoder_tag else None)

    def _names(self, tag: str) -> list[str]:
        """The model's family decides which of these spellings it takes."""
        if given := self.description.language_names.get(tag):
            return [given]
        return [name_of_variety(tag, self.study.spellings.get(tag)), *spellings(tag)]

    @property
    def partner(self) -> "ImportedModel | None":
        partner = self.description.partner
        return self.named(self.study, self.experiment, self.group, partner) if partner else None

    @property
    def counterpart(self) -> "ImportedModel | None":
        """Its partner, or else the first model before it in the list that has all of its pairs."""
        earlier = takewhile(self.system.__ne__, self.settings.models or [])
        others = (self.named(self.study, self.experiment, self.group, name) for name in earlier)
        covering = (other for other in others if set(self.pairs) <= set(other.pairs))
        return self.partner or next(covering, None)

    @property
    def as_import(self) -> Import:
        counterpart = self.counterpart.system if self.counterpart else None
        run, step = self.description.run, self.description.step
        return Import(self.experiment, self.group, self.system, counterpart, run, step)

    @property
    def max_loss(self) -> float | None:
        return self.description.max_loss

    def check_before_use(self, dev: str, split: str) -> str:
        return self.layout.of_analysis("plausibility").format(model=self.id, dev=dev, split=split)


@dataclass(frozen=True)
class StartingModel(ImportedModel):
    """What a recipe's `init_from` names. It is measured, to show what fine-tuning changed."""

    start_of: Variant

    @classmethod
    def of(cls, study: Study, experiment: str, group: str, variant: Variant) -> "StartingModel":
        whole = cls(study, experiment, group, START, Variant(START), (), variant)
        known = whole.description.translated
        pairs = (pair for pair in study.groups[group] if known is None or pair in known)
        return replace(whole, pairs=tuple(pairs))

    @property
    def description(self) -> Imported:
        start = self.study.recipe_of(self.experiment, self.start_of).init_from
        assert start
        return Imported.model_validate(start.model_dump())

    @property
    def card(self) -> ModelCard:
        recipe = self.study.recipe_of(self.experiment, self.start_of)
        setting = f"{self.study.recipe_setting(self.experiment, self.start_of)}.init_from"
        return replace(super().card, declared_at=setting, user_code=recipe.user_code)

    @property
    def max_loss(self) -> float:
        """It need not translate yet."""
        return _ANY_LOSS


def starting_models(study: Study, experiment: str) -> list[StartingModel]:
    if not (study.experiments[experiment].recipe and study.recipe_of(experiment).init_from):
        return []
    groups = study.groups_of(experiment)
    models = (StartingModel.of(study, experiment, group, MAIN_VARIANT) for group in groups)
    return [model for model in models if model.pairs]


def imported_models(study: Study, experiment: str) -> list[ImportedModel]:
    candidates = (
        ImportedModel.named(study, experiment, group, name)
        for group in study.groups_of(experiment)
        for name in study.experiments[experiment].models or []
    )
    return [model for model in candidates if model.pairs]
