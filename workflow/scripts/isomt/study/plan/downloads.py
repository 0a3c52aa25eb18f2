"""What comes from outside: files, mtdata's datasets and hub models."""

from isomt.sections import File, is_address, is_hub_name
from isomt.study.config.study import Study
from isomt.study.plan.filtering import FilteredPair
from isomt.study.plan.layout import Layout, download_name, model_folder, on_disk
from isomt.study.plan.parts import Part


def _outside_models(study: Study, filtered: list[FilteredPair]) -> tuple[list[File], list[str]]:
    """The files, and the hub names or folders, of all the models that come from outside."""
    files: list[File] = []
    folders: list[str | None] = []
    for settings in filter(None, (pair.settings for pair in filtered)):
        files += settings.model_files
        folders.append(settings.encoder.sentence_transformer if settings.encoder else None)
    for name, experiment in study.experiments.items():
        for model in (study.imported[key] for key in experiment.models or []):
            files += model.fairseq.files.values() if model.fairseq else []
            folders.append(model.hub_location)
        for variant in experiment.all_variants if experiment.recipe else []:
            start = study.recipe_of(name, variant).init_from
            folders.append(start.hub_location if start else None)
    scoring = study.quality_models
    files += [scoring.spbleu] if study.asks_for("spbleu") else []
    folders += [scoring.comet, scoring.comet_encoder] if study.asks_for("comet") else []
    return files, list(filter(None, folders))


class Downloads:
    def __init__(self, study: Study, parts: list[Part], filtered: list[FilteredPair]) -> None:
        model_files, folders = _outside_models(study, filtered)
        files = [*(file for part in parts for file in part.source.kind.inputs), *model_files]
        files += filter(None, (part.source.documents_file for part in parts))
        self.files = {download_name(file): file for file in files if is_address(file.at)}
        self.hub_models = {name.replace("/", "--"): name for name in filter(is_hub_name, folders)}
        self.mtdata_ids = sorted({part.mtdata_id for part in parts if part.mtdata_id})
        on_this_machine = [*map(on_disk, model_files), *map(model_folder, folders)]
        self.outside_models = list(dict.fromkeys(on_this_machine))

    @property
    def mtdata_receipts(self) -> list[str]:
        return [Layout.mtdata_receipt.format(dataset=dataset) for dataset in self.mtdata_ids]

    @property
    def hub_folders(self) -> list[str]:
        return list(map(model_folder, self.hub_models.values()))

    @property
    def address_of_path(self) -> dict[str, str]:
        return {on_disk(file): file.at for file in self.files.values()}

    @property
    def paths(self) -> list[str]:
        return [*self.address_of_path, *self.hub_folders, *self.mtdata_receipts]
