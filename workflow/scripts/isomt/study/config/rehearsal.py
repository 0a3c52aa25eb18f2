"""A study cut down so that every one of its sources, envs, queues and outputs runs in an hour."""

from isomt.study.config.corpora import Corpus
from isomt.study.config.study import Rehearsal, Study

_SUFFIX = "-rehearsal"


def _at_most(limit: int, configured: int | None) -> int:
    return min(limit, configured or limit)


def _cut_corpus(corpus: Corpus, limits: Rehearsal) -> None:
    corpus.shards = _at_most(limits.max_shards, corpus.shards)
    for sources in corpus.pairs.values():
        for source in sources.train:
            source.max_lines = _at_most(limits.max_lines, source.max_lines)
        for source in (*sources.dev, *sources.test):
            source.max_lines = _at_most(limits.max_evaluation_lines, source.max_lines)


def as_rehearsed(study: Study) -> Study:
    """The study itself, unless it asks for a rehearsal."""
    if study.rehearsal is None:
        return study
    rehearsed = study.model_copy(deep=True)
    rehearsed.name = study.name.removesuffix(_SUFFIX)[: 64 - len(_SUFFIX)] + _SUFFIX
    rehearsed.comparable_with_paper = False
    for corpus in rehearsed.corpora.values():
        _cut_corpus(corpus, study.rehearsal)
    for recipe in rehearsed.recipes.values():
        recipe.cut_to(study.rehearsal.max_updates)
    return rehearsed
