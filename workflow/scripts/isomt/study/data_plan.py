"""The training sets, vocabularies and binaries that a config implies."""

from isomt.specs import Sampling, VocabularySpec
from isomt.study.config import Study
from isomt.study.languages import LanguagePair
from isomt.study.layout import Layout, fill


def target_tags(pair: str, tagging: str) -> list[str]:
    """The tags that a pair's rows take in turn."""
    target = LanguagePair.of(pair).target
    return {"untagged": [], "tagged": [f"<2{target}>"]}.get(
        tagging, [f"<2{target}>", f"<2{target}:second>"]
    )


class DataPlan:
    def __init__(self, study: Study, layout: Layout) -> None:
        self.study, self.layout = study, layout

    def corpus_files(self, pattern: str, experiment: str, group: str) -> list[str]:
        """One file of the filtered corpus for each pair of the group."""
        corpus = self.study.experiments[experiment].corpus
        pairs = [self.study.stored_pair(corpus, pair) for pair in self.study.groups[group]]
        return [fill(pattern, corpus=corpus, pair=pair) for pair in pairs]

    def group_files(self, pattern: str, experiment: str, group: str) -> list[str]:
        pairs = self.study.groups[group]
        return [fill(pattern, experiment=experiment, group=group, pair=pair) for pair in pairs]

    def evaluation_sets(self, pairs: list[str], corpus: str, split: str) -> list[str]:
        pattern = self.layout.evaluation_set
        return [fill(pattern, corpus=corpus, pair=pair, split=split) for pair in pairs]

    def size_record(self, experiment: str, group: str, pair: str) -> list[str]:
        other = self.study.experiments[experiment].size_of
        pattern = self.layout.training_record
        return [fill(pattern, experiment=other, group=group, pair=pair)] if other else []

    def sampling(self, experiment: str, group: str, pair: str) -> Sampling:
        study, settings = self.study, self.study.experiments[experiment]
        pairs = study.groups[group]
        return Sampling(
            pairs=pairs,
            pair=pair,
            reversed=[study.stored_pair(settings.corpus, each) != each for each in pairs],
            balance=settings.balance,
            pivot=study.pivot(group) if settings.multiparallel else None,
            max_pairs=settings.max_pairs,
            seed=study.sampling_seed,
            may_fall_short=bool(study.rehearsal),
        )

    def vocabulary_pairs(self, group: str, vocabulary: str) -> list[str]:
        """A vocabulary is named like its system: `multi`, or `bi.en-ru`."""
        return self.study.groups[group] if vocabulary == "multi" else [vocabulary.split(".")[1]]

    def vocabulary_texts(self, experiment: str, group: str, vocabulary: str) -> list[str]:
        return [
            fill(self.layout.training_set, experiment=experiment, group=group, pair=pair)
            for pair in self.vocabulary_pairs(group, vocabulary)
        ]

    def vocabulary(self, experiment: str, group: str, vocabulary: str) -> VocabularySpec:
        settings = self.study.recipe_of(experiment).vocabulary
        # A bi vocabulary reserves tags too, so that a control can add one and change nothing else.
        tagging = "tagged" if vocabulary == "multi" else "two-tags"
        pairs = self.vocabulary_pairs(group, vocabulary)
        return VocabularySpec(
            size=settings.multi if vocabulary == "multi" else settings.bi,
            tags=sorted({tag for pair in pairs for tag in target_tags(pair, tagging)}),
            may_fall_short=bool(self.study.rehearsal),
            **settings.model_dump(exclude={"bi", "multi"}),
        )

    def size_setting(self, experiment: str, vocabulary: str) -> str:
        recipe = self.study.experiments[experiment].recipe
        return f"recipes.{recipe}.vocabulary.{vocabulary.split('.')[0]}"

    def sentencepiece(self, experiment: str, group: str, vocabularies: list[str]) -> list[str]:
        pattern = self.layout.sentencepiece
        return [
            fill(pattern, experiment=experiment, group=group, vocabulary=name)
            for name in vocabularies
        ]

    def bi_vocabularies(self, group: str) -> list[str]:
        return [f"bi.{pair}" for pair in self.study.groups[group]]

    def own_dev_sets(self, experiment: str, pairs: list[str]) -> list[str]:
        return self.evaluation_sets(pairs, self.study.experiments[experiment].corpus, "dev")

    def validation_peers(self, experiment: str, group: str) -> list[str]:
        """The dev sets to whose smallest size a pair's validation set is cut."""
        if group not in self.study.experiments[experiment].even_validation:
            return []
        return self.own_dev_sets(experiment, self.study.groups[group])
