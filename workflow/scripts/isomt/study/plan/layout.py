"""Where each file goes. The braces are Snakemake's wildcards."""

from collections.abc import Iterable
from functools import cache
from typing import ClassVar

from isomt.analyses.known import writers
from isomt.downloads.addresses import without_password
from isomt.jobs import findings
from isomt.jobs.receipts import CONTENTS
from isomt.sections import File, is_address, is_hub_name
from isomt.storage.digests import digest
from isomt.translation.stored_model import CARD

CACHE = "cache"
RESULTS = "results"
_NAMED = "corpus dev env figure filter pair table tagging".split()  # noqa: SIM905
# After a dot comes the variant that has data or a recipe of its own.
_VARIED = r"[A-Za-z0-9_-]+(?:\.[A-Za-z0-9_.-]+)?"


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
        **dict.fromkeys(("part", "vocabulary", "dataset", "repository"), "[^/]+"),
        "recipe": _VARIED,
        "data": rf"{_VARIED}/[A-Za-z0-9_-]+(?:\.seed\d+)?",
        "direction": "[a-z]{2,3}(?:[-_][^/]+)?",
        "split": "dev|test",
        "shard": r"\d+",
        "download": "[0-9a-f]+/[^/]+",
        "model": r"[^/]+/[^/]+/[^/]+/[^/]+/(?:seed\d+|imported)",
    }

    def __init__(self, name: str) -> None:
        root = self.root = f"{RESULTS}/{name}"
        self.store = f"{root}/store"
        self.run_state = f"{root}/logs/run.json"
        self.logs = f"{root}/logs"
        self.findings_of_jobs = f"{root}/{findings.FOLDER}"
        self.findings = f"{root}/audit/findings.tsv"

        self.identifier = f"{root}/filter-models/{{filter}}/identifier.bin"
        self.encoder = f"{root}/filter-models/{{filter}}/encoder"

        corpus = f"{root}/corpora/{{corpus}}/{{pair}}"
        self.part = f"{corpus}/parts/{{part}}.tsv.zst"
        self.part_record = f"{corpus}/parts/{{part}}.json"
        self.documents = f"{corpus}/documents/{{part}}.json"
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

        data = f"{root}/data/{{data}}"
        self.training_set = f"{data}/{{pair}}/train.tsv.zst"
        self.training_record = f"{data}/{{pair}}/train.json"
        self.sides_check = f"{data}/sides.json"
        self.alphabet_check = f"{data}/characters.json"
        self.overlap = f"{data}/{{dev}}.{{split}}/overlap.tsv"
        self.looked_up = f"{data}/{{dev}}.{{split}}/lookup.json"
        self.vocabulary_check = f"{data}/{{dev}}.{{split}}/vocabulary.tsv"
        self.sentencepiece = f"{data}/vocabularies/{{vocabulary}}/sentencepiece.model"
        self.dictionary = f"{data}/vocabularies/{{vocabulary}}/dict.txt"
        self.binaries = f"{data}/binaries/{{vocabulary}}/{{tagging}}/{{pair}}"
        self.plain_text = f"{data}/text/{{pair}}"

        self.recipe_check = f"{root}/recipes/{{recipe}}.json"
        self.model_record = f"{root}/models/{{model}}/model.json"
        self.checkpoint = f"{root}/models/{{model}}/checkpoint.pt"
        self.store_pointer = f"{root}/models/{{model}}/store-folder.json"
        self.card = f"{root}/models/{{model}}/{CARD}"
        self.tensorboard = f"{root}/tensorboard/{{model}}"
        self.history = f"{root}/models/{{model}}/history.tsv"
        self.learning_curve = f"{root}/models/{{model}}/learning-curve.png"

        self.joined = f"{root}/{{joined}}.tsv"
        self.table = f"{root}/tables/{{table}}"
        self.figure = f"{root}/figures/{{figure}}"
        self.claims = f"{root}/claims.tsv"
        self.verdicts = f"{root}/scores/verdicts.json"
        self.contents = f"{root}/{CONTENTS}"
        self.claim_cells = f"{root}/claim-cells.tsv"
        self.comparisons = f"{root}/comparisons.tsv"
        self.report = f"{root}/report.html"
        self.packages = f"{root}/provenance/packages/{{env}}.tsv"
        self.provenance = f"{root}/provenance/provenance.json"
        self.resolved_config = f"{root}/provenance/config.json"
        self.config_of_run = f"{root}/provenance/configs/{{digest}}.json"
        self.runs = f"{root}/provenance/runs.tsv"

    def of_analysis(self, output: str) -> str:
        pattern = writers()[output].writes[output].path
        return f"{self.root}/{pattern}".replace("{evaluation}", "{model}/{dev}.{split}")

    def evaluation_sets(self, corpus: str, pairs: Iterable[str], split: str) -> list[str]:
        return [self.evaluation_set.format(corpus=corpus, pair=pair, split=split) for pair in pairs]


layout_of = cache(Layout)


def download_name(file: File) -> str:
    return f"{digest([without_password(file.at), file.sha256])[:12]}/{file.safe_name}"


def on_disk(file: File) -> str:
    return Layout.download.format(download=download_name(file)) if is_address(file.at) else file.at


def model_folder(location: str) -> str:
    """Where a hub model, or the user's folder, lies."""
    if is_hub_name(location):
        return Layout.hub_model.format(repository=location.replace("/", "--"))
    return location
