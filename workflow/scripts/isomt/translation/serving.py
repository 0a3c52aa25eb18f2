"""The model's side of `isomt translate` and `isomt export`, which runs in the model's env."""

import json
from pathlib import Path

from isomt.errors import IsomtError
from isomt.jobs.imports import import_heavy
from isomt.specs import Direction
from isomt.storage.files import whole_folder
from isomt.translation.model_files import ModelFiles
from isomt.translation.stored_model import StoredModel

_EXPORTERS = {
    "fairseq": "isomt.translation.fairseq_models.exporting",
    "huggingface": "isomt.translation.hub_models.exporting",
}
_ANY_TARGET = "a"  # an example needs one, and translating never reads it


def translate_windows(
    model: ModelFiles, direction: Direction, beam: int, device: str, requests: Path, answers: Path
) -> None:
    """Each request is a line of JSON, with sentences by their line numbers. So is each answer."""
    translator = model.load(device)
    with requests.open() as asked, answers.open("w") as answered:
        for sources in map(json.loads, asked):
            examples = [
                translator.encode((source, _ANY_TARGET), direction) for source in sources.values()
            ]
            for number, example in zip(sources, examples, strict=True):
                if example.source_length > translator.max_positions:
                    raise IsomtError(
                        f"Line {number} takes {example.source_length} tokens, and the model allows "
                        f"{translator.max_positions}. Split it into sentences."
                    )
            lines = translator.translate(examples, beam)
            print(json.dumps(dict(zip(sources, lines, strict=True))), file=answered, flush=True)


def export_model(stored: StoredModel, output: Path) -> None:
    with whole_folder(output) as folder:
        import_heavy(_EXPORTERS[stored.model.card.kind]).export(stored, folder)
