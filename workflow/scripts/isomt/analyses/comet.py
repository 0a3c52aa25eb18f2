"""COMET's score for each translation of a model, and of the baselines."""

import os
from importlib.metadata import version
from pathlib import Path
from typing import Any

from isomt.analyses import Output, Place, analysis
from isomt.analyses.translations import read_lines
from isomt.errors import IsomtError
from isomt.jobs.contents import content_of
from isomt.specs import Json
from isomt.storage.bitext import read_pairs
from isomt.storage.digests import text_digest
from isomt.storage.files import read_json, whole_folder, write_json

_CHECKPOINT = "checkpoints/model.ckpt"


def _load(folder: Path, encoder: Path) -> Any:
    """As `comet.load_from_checkpoint`, which would fetch the encoder and run the file's code."""
    import yaml
    from comet.models import str2model

    for name in (_CHECKPOINT, "hparams.yaml"):
        if not (folder / name).is_file():
            raise IsomtError(f"quality_models.comet: {folder} is no COMET model; it has no {name}.")
    settings = yaml.safe_load((folder / "hparams.yaml").read_text())
    is_patched = settings.get("layer_transformation") == "sparsemax_patch"  # as the library does
    return str2model[settings["class_identifier"]].load_from_checkpoint(
        folder / _CHECKPOINT,
        map_location="cpu",
        strict=False,
        weights_only=True,
        pretrained_model=str(encoder),
        load_pretrained_weights=False,
        local_files_only=True,
        **{"layer_transformation": "softmax"} if is_patched else {},
    )


@analysis(
    Place.COMET,
    writes={"comet_scores": Output("comet/{evaluation}")},
    memory_gb=10,
    minutes=60,
    version=1,
)
def judge_with_comet(
    translations: list[Path],
    pairs: list[str],
    evaluation_sets: list[Path],
    looked_up: list[Path],
    comet_folders: list[Path],
    comet_scores: Path,
    device: str = "cpu",
) -> None:
    from isomt.jobs.devices import require_device, use_full_float32

    for name in [name for name in os.environ if name.startswith("SLURM_")]:
        del os.environ[name]  # or Lightning would take the job for one of its own trainings
    require_device(device)
    use_full_float32()
    model = _load(*comet_folders)
    scores: dict[str, Json] = {pair: {} for pair in pairs}
    lookups = {pair: lookup for path in looked_up for pair, lookup in read_json(path).items()}
    for pair, path, translated in zip(pairs, evaluation_sets, translations, strict=True):
        sources, references = map(list, zip(*read_pairs(path), strict=True))
        baselines = [sources, *([lookups[pair]["translations"]] if pair in lookups else [])]
        for lines in (read_lines(translated), *baselines):
            rows = zip(sources, lines, references, strict=True)
            samples = [dict(zip(("src", "mt", "ref"), row, strict=True)) for row in rows]
            judged = model.predict(
                samples, gpus=int(device == "cuda"), progress_bar=False, num_workers=0
            )
            scores[pair][text_digest(lines)] = judged.scores
    weights = str(content_of(comet_folders[0] / _CHECKPOINT))[:12]
    signature = f"model:{comet_folders[0].name}|sha256:{weights}|version:{version('unbabel-comet')}"
    with whole_folder(comet_scores) as folder:
        for pair in pairs:
            write_json(folder / f"{pair}.json", {"signature": signature, "scores": scores[pair]})
