"""Where each file goes. The braces are Snakemake's wildcards."""

import re
from pathlib import Path
from typing import Any, ClassVar

CACHE = "cache"
RESULTS = "results"
_NAMED = "corpus dev env experiment figure filter group pair recipe table tagging".split()  # noqa: SIM905


def is_hub_name(location: str) -> bool:
    return bool(re.fullmatch(r"\w[\w.-]*/[\w.-]+", location)) and not Path(location).is_dir()


def fill(pattern: str, wildcards: Any = None, **values: object) -> str:
    """A path from its pattern, a job's wildcards, and values that replace or extend them."""
    return pattern.format(**{**dict((wildcards or {}).items()), **values})


class Layout:
    # Shared by all studies.
    download = f"{CACHE}/downloads/{{download}}"
    hub_model = f"{CACHE}/huggingface/{{repository}}"
    mtdata_cache = f"{CACHE}/mtdata"
    mtdata_index = f"{mtdata_cache}/index.json"
    mtdata_receipt = f"{mtdata_cache}/receipts/{{dataset}}.json"
    download_logs = f"{CACHE}/logs"

    wildcards: ClassVar[dict[str, str]] = {
        **dict.fromkeys(_NAMED, "[A-Za-z0-9_-]+"),
        **dict.fromkeys(("part", "vocabulary", "direction", "dataset", "repository"), "[^/]+"),
        "split": "dev|test",
        "shard": r"\d+",
        "download": "[0-9a-f]+/[^/]+",
        "model": r"[^/]+/[^/]+/[^/]+/[^/]+/(?:seed\d+|imported)",
    }

    def __init__(self, name: str) -> None:
        root = self.root = f"{RESULTS}/{name}"
        self.store = f"{root}/store"
        self.logs = f"{root}/logs"

        self.identifier = f"{root}/filter-models/{{filter}}/identifier.bin"
        self.encoder = f"{root}/filter-models/{{filter}}/encoder"

        corpus = f"{root}/corpora/{{corpus}}/{{pair}}"
        self.part = f"{corpus}/parts/{{part}}.tsv.zst"
        self.part_record = f"{corpus}/parts/{{part}}.json"
        self.evaluation_set = f"{corpus}/{{split}}.tsv.zst"
        self.evaluation_record = f"{corpus}/{{split}}.json"
        self.length_model = f"{corpus}/length.model"
        self.raw_shards = f"{corpus}/shards/raw"
        self.shard = f"{corpus}/shards/{{shard}}.tsv.zst"
        self.shard_tally = f"{corpus}/shards/{{shard}}.json"
        self.similarities = f"{corpus}/similarities/{{shard}}.npy"
        self.filtered = f"{corpus}/filtered.tsv.zst"
        self.filtered_record = f"{corpus}/filtered.json"
        self.filter_steps = f"{corpus}/steps.tsv"
        self.rejected = f"{corpus}/rejected.tsv"

        data = f"{root}/data/{{experiment}}/{{group}}"
        self.training_set = f"{data}/{{pair}}/train.tsv.zst"
        self.training_record = f"{data}/{{pair}}/train.json"
        self.overlap = f"{data}/{{dev}}.{{split}}/overlap.tsv"
        self.vocabulary_check = f"{data}/{{dev}}.{{split}}/vocabulary.tsv"
        self.sentencepiece = f"{data}/vocabularies/{{vocabulary}}/sentencepiece.model"
        self.dictionary = f"{data}/vocabularies/{{vocabulary}}/dict.txt"
        self.binaries = f"{data}/binaries/{{vocabulary}}/{{tagging}}/{{pair}}"

        self.recipe_check = f"{root}/recipes/{{recipe}}.json"
        self.model_record = f"{root}/models/{{model}}/model.json"
        self.checkpoint = f"{root}/models/{{model}}/checkpoint.pt"
        self.history = f"{root}/models/{{model}}/history.tsv"
        self.learning_curve = f"{root}/models/{{model}}/learning-curve.png"

        evaluation = "{model}/{dev}.{split}"
        self.translations = f"{root}/translations/{evaluation}/{{pair}}.txt"
        self.features = f"{root}/features/{evaluation}/{{direction}}.npz"
        self.snapshot_features = f"{root}/snapshots/{evaluation}"
        scores = f"{root}/scores/{evaluation}"
        self.plausibility = f"{scores}/plausibility.tsv"
        self.quality = f"{scores}/quality.tsv"
        self.signatures = f"{scores}/signatures.tsv"
        self.samples = f"{scores}/samples.tsv"
        self.geometry = f"{scores}/geometry.tsv"
        self.curves = f"{scores}/curves.tsv"
        self.influence = f"{scores}/influence.npz"
        self.trajectory = f"{scores}/trajectory.tsv"

        self.joined = f"{root}/{{joined}}.tsv"
        self.table = f"{root}/tables/{{table}}"
        self.figure = f"{root}/figures/{{figure}}"
        self.claims = f"{root}/claims.tsv"
        self.report = f"{root}/report.html"
        self.packages = f"{root}/provenance/packages/{{env}}.tsv"
        self.provenance = f"{root}/provenance/provenance.json"
        self.resolved_config = f"{root}/provenance/config.json"
        self.runs = f"{root}/provenance/runs.tsv"
