"""Whether a GPU job will find its result in the store. Asked once the job's inputs are there."""

from pathlib import Path

from isomt.corpus.filtering.similarity_store import similarities_entry
from isomt.errors import IsomtError
from isomt.storage.files import read_json
from isomt.storage.store import finished_copy
from isomt.study.config.study import Study
from isomt.study.plan.filtering import FilteredPair
from isomt.study.plan.trained import TrainedModel
from isomt.translation.model_folder import FINISHED
from isomt.translation.training.job import matched, model_folder


def model_is_stored(model: TrainedModel) -> bool:
    training, binaries = model.training, [Path(path) for path in model.binaries]
    try:
        if model.match and (multi := model.partner):
            training = matched(training, model.match, read_json(Path(multi.record)))
        folder = model_folder(
            Path(model.layout.store), binaries, training, list(map(Path, model.start_files))
        )
        return bool(finished_copy(folder.path, FINISHED))
    except (FileNotFoundError, IsomtError):  # the job will say what is damaged
        return False


def similarities_are_stored(study: Study, corpus: str, pair: str, shard: str) -> bool:
    filtered = FilteredPair(study, corpus, pair)
    layout, encoder = filtered.layout, [Path(path) for path in filtered.encoder]
    try:
        text = read_json(Path(filtered.path(layout.shard_tally, shard=shard)))["text_digest"]
        entry = similarities_entry(Path(layout.store), text, encoder, study.languages_of(pair))
    except (FileNotFoundError, IsomtError):  # the job will say what is damaged
        return False
    return bool(finished_copy(entry))
