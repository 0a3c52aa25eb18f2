"""A model's translations of an evaluation set."""

from pathlib import Path
from unicodedata import normalize

from isomt.analyses import Output, Place, analysis
from isomt.specs import Direction
from isomt.storage.bitext import read_pairs
from isomt.storage.files import write_text
from isomt.translation.model_files import ModelFiles


def write_lines(path: Path, lines: list[str]) -> None:
    write_text(path, "".join(f"{line}\n" for line in lines))


def read_lines(path: Path) -> list[str]:
    """In the references' normal form, whichever the model wrote."""
    return normalize("NFC", path.read_text(encoding="utf-8")).split("\n")[:-1]


@analysis(
    Place.MODEL,
    writes={"translations": Output("translations/{evaluation}/{direction}.txt")},
    memory_gb=(6, 3),
    minutes=(30, 30),
    version=2,
)
def translate(
    model: ModelFiles,
    direction: Direction,
    evaluation_set: Path,
    beam: int,
    translations: Path,
    device: str = "cpu",
) -> None:
    """One translation a line, in the evaluation set's order."""
    translator = model.load(device)
    examples = translator.examples(list(read_pairs(evaluation_set)), direction)
    write_lines(translations, translator.translate(examples, beam))
