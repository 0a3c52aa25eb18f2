"""The store's name for each model of a config, as if its data were the same everywhere."""

from isomt.files import write_json
from isomt.study.loading import load_study
from isomt.study.plan import Plan
from isomt.translation.training import model_folder


def store_keys(config, scratch):
    models = Plan(load_study([config])).models
    write_json(scratch / "contents.json", {"digest": "the same data"})
    return {
        model.id: model_folder(scratch, [scratch], models.training(model)).path.name
        for model in models.trained
    }
