"""Which text is read, from where, and how."""

from dataclasses import dataclass

from isomt.corpus.reading.swaps import NamedPart
from isomt.downloads.addresses import with_addresses, without_password
from isomt.installation.code_digests import digest_of_declaration
from isomt.sources import DocumentIds, formats
from isomt.sources.mtdata import Mtdata
from isomt.specs import Language, Reading, target_of
from isomt.storage.digests import digest
from isomt.study.config.corpora import NOT_ABOUT_THE_TEXT, Source
from isomt.study.config.study import Study
from isomt.study.plan.layout import Layout, on_disk
from isomt.study.plan.planned import Planned


@dataclass(frozen=True)
class Part(Planned):
    """One source, read once into the workflow's own format."""

    corpus: str
    pair: str  # as the corpus lists it
    split: str
    source: Source

    @property
    def mtdata_id(self) -> str | None:
        return self.source.kind.value if isinstance(self.source.kind, Mtdata) else None

    @property
    def name(self) -> str:
        """Named by content, not position, so that adding a part rereads no other."""
        rule = "mtdata" if self.mtdata_id else "file"
        settings = self.source.model_dump(exclude=NOT_ABOUT_THE_TEXT, exclude_defaults=True)
        settings = with_addresses(without_password, settings)
        return f"{rule}-{self.split}-{self.source.kind.short_name}-{digest(settings)[:8]}"

    def path(self, pattern: str) -> str:
        return pattern.format(corpus=self.corpus, pair=self.pair, part=self.name)

    @property
    def inputs(self) -> list[str]:
        return [on_disk(file) for file in self.source.kind.inputs]

    @property
    def document_ids(self) -> DocumentIds | None:
        """The user's, or else those that its source carries in a file."""
        source = self.source
        if source.documents:
            return DocumentIds(None if source.documents_file else source.documents.at)
        return source.kind.document_ids(self.reading)

    @property
    def documents_input(self) -> str:
        return on_disk(self.source.documents_file) if self.source.documents_file else self.inputs[0]

    @property
    def receipt(self) -> str:
        return Layout.mtdata_receipt.format(dataset=self.mtdata_id)

    @property
    def reading(self) -> Reading:
        source, study = self.source, self.study
        may_choose = len(source.kind.texts) == 1
        languages = (study.languages_as_typed if may_choose else study.languages_of)(self.pair)
        general = Reading(
            layout=source.kind.layout,
            languages=languages,
            strict=self.split != "train",
            encoding=source.encoding,
            columns=source.columns,
            max_lines=source.max_lines,
            max_dropped=source.max_dropped,
        )
        return source.kind.reading(general)

    @property
    def code_of_format(self) -> str:
        return digest_of_declaration(formats()[self.source.kind.layout])

    @property
    def may_be_swapped(self) -> bool:
        return not (self.source.trust_sides or self.source.kind.is_monolingual)

    @property
    def named(self) -> NamedPart:
        name = f"{self.source.kind.label} ({self.corpus} {self.pair} {self.split})"
        return NamedPart(name, self.path(self.layout.part), self.pair.split("-"))


@dataclass(frozen=True)
class Text(Planned):
    """One split of one pair: its parts, in order."""

    corpus: str
    pair: str
    split: str

    @property
    def is_stored_reversed(self) -> bool:
        return target_of(self.study.stored_pair(self.corpus, self.pair)) != target_of(self.pair)

    @property
    def languages(self) -> list[Language]:
        """One language is the target, and the source is the other side of the pair that has it."""
        stored = self.study.languages_of(self.study.stored_pair(self.corpus, self.pair))
        return stored[::-1] if self.is_stored_reversed else stored

    @property
    def parts(self) -> list[Part]:
        stored = self.study.stored_pair(self.corpus, self.pair)
        sources = self.study.corpora[self.corpus].pairs[stored].enabled(self.split)
        return [Part(self.study, self.corpus, stored, self.split, source) for source in sources]

    @property
    def evaluation_set(self) -> str:
        return self.layout.evaluation_sets(self.corpus, [self.pair], self.split)[0]

    @property
    def part_names(self) -> list[str]:
        return [part.name for part in self.parts]

    @property
    def files(self) -> list[str]:
        return [part.path(self.layout.part) for part in self.parts]

    @property
    def documents(self) -> list[str]:
        """Of the parts that may have any."""
        parts = (part for part in self.parts if part.document_ids or part.mtdata_id)
        return [part.path(self.layout.documents) for part in parts]

    @property
    def records(self) -> list[str]:
        return [part.path(self.layout.part_record) for part in self.parts]


def part_named(study: Study, corpus: str, pair: str, name: str) -> Part:
    split = name.split("-")[1]
    return next(part for part in Text(study, corpus, pair, split).parts if part.name == name)


def training_texts(study: Study) -> list[Text]:
    texts = []
    for name, experiment in study.experiments.items():
        for pair in study.pairs_of(name) if experiment.recipe else []:
            stored = study.stored_pair(experiment.corpus, pair)
            texts.append(Text(study, experiment.corpus, stored, "train"))
    return list(dict.fromkeys(texts))


def used_parts(study: Study) -> list[Part]:
    texts = training_texts(study)
    for experiment in study.experiments:
        for group in study.groups_of(experiment):
            for corpus, split in study.evaluation_sets(experiment, group):
                stored = (study.stored_pair(corpus, pair) for pair in study.groups[group])
                texts += [Text(study, corpus, pair, split) for pair in stored]
    return [part for text in dict.fromkeys(texts) for part in text.parts]
