"""The store's name for each model of a config, as if its data were the same everywhere."""

from isomt.storage.files import write_json
from isomt.study.config.loading import load_study
from isomt.study.plan.plan import Plan
from isomt.translation.training.job import model_folder


def store_keys(config, scratch):
    write_json(scratch / "contents.json", {"digest": "the same data"})
    return {
        model.id: model_folder(scratch, [scratch], model.training).path.name
        for model in Plan(load_study([config])).trained
    }
