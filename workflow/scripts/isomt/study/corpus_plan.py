"""The downloads, parts and filter jobs that a config implies."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import urlparse

from isomt.files import digest
from isomt.specs import FilterRules, Fitting, Language, Reading
from isomt.study.config import Study
from isomt.study.corpora import File, Source
from isomt.study.filters import FitIdentifier
from isomt.study.languages import LanguagePair
from isomt.study.layout import Layout, fill, is_hub_name
from isomt.study.section import is_address


def _file_name(location: str) -> str:
    name = Path(urlparse(location).path if is_address(location) else location).name
    return re.sub(r"[^A-Za-z0-9._-]+", "_", name).strip("._")[-80:] or "file"


def download_name(file: File) -> str:
    return f"{digest([file.at, file.sha256])[:12]}/{_file_name(file.at)}"


def on_disk(file: File) -> str:
    return fill(Layout.download, download=download_name(file)) if is_address(file.at) else file.at


def model_folder(location: str) -> str:
    """Where a hub model, or the user's folder, lies."""
    if is_hub_name(location):
        return fill(Layout.hub_model, repository=location.replace("/", "--"))
    return location


@dataclass(frozen=True)
class Part:
    """One source, read once into the workflow's own format."""

    corpus: str
    pair: str
    split: str
    source: Source

    @property
    def name(self) -> str:
        """Named by content, not position, so that adding a part rereads no other."""
        source = self.source
        label = source.mtdata or source.ted or _file_name(source.texts[0].at)
        kind = "mtdata" if source.mtdata else "file"
        fingerprint = digest(source.model_dump(exclude_defaults=True))[:8]
        return f"{kind}-{self.split}-{label}-{fingerprint}"

    @property
    def label(self) -> str:
        source = self.source
        if source.ted:
            return f"TED {source.ted}"
        return source.mtdata or " + ".join(file.at for file in source.texts)

    @property
    def members(self) -> list[str] | None:
        if self.source.ted:
            codes = [tag.split("_")[0] for tag in LanguagePair.of(self.pair).languages]
            name = "en-" + next(code for code in codes if code != "en")
            stem = f"multitarget-ted/{name}/raw/ted_{self.source.ted}_{name}.raw"
            return [f"{stem}.{code}" for code in codes]
        return [file.at for file in self.source.texts] if self.source.archive else None


class CorpusPlan:
    def __init__(self, study: Study, layout: Layout) -> None:
        self.study, self.layout = study, layout

    def languages(self, pair: str) -> list[Language]:
        return [self.study.language(tag) for tag in LanguagePair.of(pair).languages]

    def parts(self, corpus: str, pair: str, split: str) -> list[Part]:
        stored = self.study.stored_pair(corpus, pair)
        sources = self.study.corpora[corpus].pairs[stored].enabled(split)
        return [Part(corpus, stored, split, source) for source in sources]

    def part(self, corpus: str, pair: str, name: str) -> Part:
        split = name.split("-")[1]
        return next(part for part in self.parts(corpus, pair, split) if part.name == name)

    def part_files(self, pattern: str, corpus: str, pair: str, split: str) -> list[str]:
        parts = self.parts(corpus, pair, split)
        return [fill(pattern, corpus=corpus, pair=part.pair, part=part.name) for part in parts]

    def part_order(self, corpus: str, pair: str, split: str) -> list[str]:
        """For a rule's parameters, since Snakemake compares its inputs as a set."""
        return [part.name for part in self.parts(corpus, pair, split)]

    def part_inputs(self, part: Part) -> list[str]:
        if part.source.mtdata:
            return [fill(Layout.mtdata_receipt, dataset=part.source.mtdata)]
        return [on_disk(file) for file in part.source.inputs]

    def reading(self, part: Part) -> Reading:
        source = part.source
        return Reading(
            layout="files" if source.ted else source.kind,  # type: ignore[arg-type]
            languages=self.languages(part.pair),
            strict=part.split != "train",
            encoding=source.encoding,
            columns=source.columns,
            members=part.members,
            max_lines=source.max_lines,
        )

    def filter_rules(self, corpus: str, pair: str) -> FilterRules:
        rules = self.study.filter_of(corpus)
        if rules is None:
            return FilterRules(self.languages(pair))
        steps = FilterRules.__dataclass_fields__.keys() - {"languages"}
        return FilterRules(self.languages(pair), **rules.model_dump(include=set(steps)))

    def filter_limits(self, corpus: str) -> dict[str, float]:
        rules = self.study.filter_of(corpus)
        return rules.model_dump(include={"min_similarity", "max_rejected"}) if rules else {}

    def length_model(self, corpus: str, pair: str) -> list[str]:
        rules = self.study.filter_of(corpus)
        needed = rules and (rules.max_length_ratio or rules.max_subwords)
        return [fill(self.layout.length_model, corpus=corpus, pair=pair)] if needed else []

    def identifier(self, corpus: str) -> list[str]:
        rules = self.study.filter_of(corpus)
        if not (rules and rules.language_id):
            return []
        if rules.language_id.model:
            return [on_disk(rules.language_id.model)]
        return [fill(self.layout.identifier, filter=self.study.corpora[corpus].filter)]

    def encoder(self, corpus: str) -> list[str]:
        """LASER's three files, or one folder."""
        rules = self.study.filter_of(corpus)
        if not (rules and rules.encoder):
            return []
        if rules.encoder.sentence_transformer:
            return [model_folder(rules.encoder.sentence_transformer)]
        if rules.encoder.laser:
            return [on_disk(file) for file in rules.encoder.inputs]
        return [fill(self.layout.encoder, filter=self.study.corpora[corpus].filter)]

    def fit(self, filter_name: str, step: str) -> FitIdentifier:
        fit: FitIdentifier = getattr(self.study.filters[filter_name], step).fit
        return fit

    def fitting(self, filter_name: str, step: str) -> Fitting:
        fit = self.fit(filter_name, step)
        languages = [self.study.language(tag) for tag in fit.languages]
        return Fitting(languages, **fit.model_dump(exclude={"languages", "text"}))

    def fitting_texts(self, filter_name: str, step: str) -> list[str]:
        return [on_disk(file) for file in self.fit(filter_name, step).inputs]

    def shard_count(self, wildcards: Any) -> int:
        return self.study.corpora[wildcards.corpus].shards

    def shards(self, pattern: str, corpus: str, pair: str) -> list[str]:
        count = self.study.corpora[corpus].shards
        return [fill(pattern, corpus=corpus, pair=pair, shard=index) for index in range(count)]

    def similarities(self, corpus: str, pair: str) -> list[str]:
        return self.shards(self.layout.similarities, corpus, pair) if self.encoder(corpus) else []

    @cached_property
    def filtered_pairs(self) -> list[tuple[str, str]]:
        """Each (corpus, pair) that some model is trained on."""
        study = self.study
        return list(
            dict.fromkeys(
                (experiment.corpus, study.stored_pair(experiment.corpus, pair))
                for name, experiment in study.experiments.items()
                if experiment.recipe
                for group in study.groups_of(name)
                for pair in study.groups[group]
            )
        )

    @cached_property
    def used_parts(self) -> list[Part]:
        study = self.study
        texts = [(corpus, pair, "train") for corpus, pair in self.filtered_pairs] + [
            (corpus, study.stored_pair(corpus, pair), split)
            for name in study.experiments
            for group in study.groups_of(name)
            for corpus, split in study.evaluation_sets(name, group)
            for pair in study.groups[group]
        ]
        return [part for text in dict.fromkeys(texts) for part in self.parts(*text)]

    @cached_property
    def _model_sources(self) -> tuple[list[File], list[str]]:
        """The files and the hub names or folders of all filter models and imported models."""
        study = self.study
        files: list[File] = []
        folders: list[str | None] = []
        for corpus, _ in self.filtered_pairs:
            if rules := study.filter_of(corpus):
                steps = [step for step in (rules.language_id, rules.encoder) if step]
                files += [file for step in steps for file in step.inputs]
                folders.append(rules.encoder.sentence_transformer if rules.encoder else None)
        for name in (name for it in study.experiments.values() for name in it.models or []):
            model = study.imported[name]
            files += model.fairseq.files.values() if model.fairseq else []
            folders.append(model.huggingface)
        return files, [folder for folder in folders if folder]

    @cached_property
    def downloads(self) -> dict[str, File]:
        files = [file for part in self.used_parts for file in part.source.inputs]
        files += self._model_sources[0]
        return {download_name(file): file for file in files if is_address(file.at)}

    @cached_property
    def hub_models(self) -> dict[str, str]:
        names = filter(is_hub_name, self._model_sources[1])
        return {name.replace("/", "--"): name for name in names}

    @property
    def mtdata_ids(self) -> list[str]:
        return sorted({part.source.mtdata for part in self.used_parts if part.source.mtdata})

    @property
    def mtdata_receipts(self) -> list[str]:
        return [fill(Layout.mtdata_receipt, dataset=name) for name in self.mtdata_ids]

    @property
    def hub_folders(self) -> list[str]:
        return [fill(Layout.hub_model, repository=name) for name in self.hub_models]

    @property
    def all_downloads(self) -> list[str]:
        files = [fill(Layout.download, download=name) for name in self.downloads]
        return [*files, *self.hub_folders, *self.mtdata_receipts]

    @property
    def outside_models(self) -> list[str]:
        files, folders = self._model_sources
        return list(dict.fromkeys([*map(on_disk, files), *map(model_folder, folders)]))

    @property
    def part_records(self) -> list[str]:
        pattern = self.layout.part_record
        return [fill(pattern, vars(part), part=part.name) for part in self.used_parts]
