"""A rough forecast of a study's disk, files and GPU hours."""

from functools import cache
from pathlib import Path

from isomt.files import read_json
from isomt.study.corpus_plan import Part
from isomt.study.layout import fill
from isomt.study.model_plan import Model
from isomt.study.plan import Plan
from isomt.study.section import is_address

_UNSEEN_PAIRS = {"mtdata": 7_000_000, "ted": 150_000, "address": 1_000_000, "evaluation": 2000}
_KEPT = 0.5
_TOKENS_A_SENTENCE = 28
_BYTES_A_PAIR, _COMPRESSION = 300, 3
_GPU_TOKENS_A_SECOND, _GPU_PAIRS_A_SECOND = 50_000, 1500
_CPU_TOKENS_A_SECOND = 1000
_MINUTES_TO_START, _MINUTES_A_VALIDATED_PAIR, _MARGIN = 15, 1, 2
_ENV_GIGABYTES, _CUDA_ENV_GIGABYTES, _ENV_FILES = 1.5, 9, 25_000

ASSUMPTIONS = (
    "counts from earlier runs where there are any; otherwise "
    f"{_BYTES_A_PAIR} bytes a pair in local files, {_UNSEEN_PAIRS['mtdata']:,} pairs an mtdata id, "
    f"{_UNSEEN_PAIRS['ted']:,} a TED pair, {_UNSEEN_PAIRS['address']:,} an address, "
    f"and {_KEPT:.0%} kept by the filters",
    f"{_TOKENS_A_SENTENCE} tokens a sentence, and transformer base unless `options` differ",
    f"a GPU that trains on {_GPU_TOKENS_A_SECOND:,} tokens and embeds {_GPU_PAIRS_A_SECOND:,} "
    "pairs a second (guesses, not measurements)",
)


def _recorded(path: str) -> float | None:
    return read_json(Path(path))["pairs"] if Path(path).exists() else None


class Forecast:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.study, self.layout = plan, plan.study, plan.layout
        self._filtered = cache(self._filtered_pairs)

    def _part_pairs(self, part: Part) -> float:
        source = part.source
        if known := _recorded(fill(self.layout.part_record, vars(part), part=part.name)):
            return known
        if source.kind in _UNSEEN_PAIRS or any(is_address(file.at) for file in source.inputs):
            kind = source.kind if part.split == "train" else "evaluation"
            return _UNSEEN_PAIRS.get(kind, _UNSEEN_PAIRS["address"])
        paths = [Path(file.at) for file in source.inputs]
        packed = {".gz", ".xz", ".bz2", ".zst", ".tgz", ".zip"}
        sizes = (it.stat().st_size * (_COMPRESSION if it.suffix in packed else 1) for it in paths)
        return sum(sizes) / _BYTES_A_PAIR

    def _raw_pairs(self, corpus: str, pair: str, split: str = "train") -> float:
        return sum(map(self._part_pairs, self.plan.corpora.parts(corpus, pair, split)))

    def _filtered_pairs(self, corpus: str, pair: str) -> float:
        stored = self.study.stored_pair(corpus, pair)
        known = _recorded(fill(self.layout.filtered_record, corpus=corpus, pair=stored))
        return known or self._raw_pairs(corpus, pair) * (
            _KEPT if self.study.filter_of(corpus) else 1
        )

    def _training_pairs(self, name: str, group: str, pair: str) -> float:
        experiment = self.study.experiments[name]
        if experiment.size_of:
            return self._training_pairs(experiment.size_of, group, pair)
        peers = (
            self.study.groups[group] if experiment.balance or experiment.multiparallel else [pair]
        )
        smallest = min(self._filtered(experiment.corpus, peer) for peer in peers)
        return min(smallest, experiment.max_pairs or smallest)

    def _epoch_tokens(self, model: Model) -> float:
        pairs = sum(self._training_pairs(model.experiment, model.group, it) for it in model.pairs)
        return pairs * _TOKENS_A_SENTENCE

    def _training_tokens(self, model: Model) -> float:
        training = self.plan.models.training(model)
        multi = self.plan.models.multi_of(model)
        if multi and (match := self.plan.models.match(model)):
            return self._training_tokens(multi) / (len(multi.pairs) if match == "text" else 1)
        limits = (
            (training.max_epochs, self._epoch_tokens(model)),
            (training.max_updates, training.update_tokens),
        )
        return min(count * tokens for count, tokens in limits if count is not None)

    def minutes_to_ask_for(self, model: Model, gpus: int) -> float:
        """A guess with a margin. One that falls short costs a resume, and is then doubled."""
        training, tokens = self.plan.models.training(model), self._training_tokens(model)
        rate = gpus * _GPU_TOKENS_A_SECOND if self.study.device == "cuda" else _CPU_TOKENS_A_SECOND
        intervals = (
            (training.validation.every_updates, training.update_tokens),
            (training.validation.every_epochs, self._epoch_tokens(model)),
        )
        validations = sum(tokens / max(1, every * size) for every, size in intervals if every)
        validating = (1 + validations) * len(model.pairs) * _MINUTES_A_VALIDATED_PAIR
        return _MINUTES_TO_START + _MARGIN * tokens / rate / 60 + validating

    def _model_bytes(self, model: Model) -> float:
        recipe = self.study.recipe_of(model.experiment)
        width = int(recipe.options.get("encoder_embed_dim", 512))
        layers = sum(
            int(recipe.options.get(f"{side}_layers", 6)) for side in ("encoder", "decoder")
        )
        pieces = recipe.vocabulary.multi if model.vocabulary == "multi" else recipe.vocabulary.bi
        weights = 4 * (2 * pieces * width + 14 * layers * width**2)
        sentences = sum(
            self._raw_pairs(dev, pair, split)
            for dev, split in self.plan.models.evaluation_sets(model)
            for pair in model.pairs
        )
        features, binaries = 2 * 4 * sentences * (layers + 2) * width, 5 * self._epoch_tokens(model)
        # Snapshots, three best and the last; and two saves of three times the size while it trains.
        return weights * (len(recipe.snapshots) + 4 + 6) + features + binaries

    @property
    def gigabytes(self) -> float:
        plan = self.plan
        raw = sum(self._raw_pairs(*it) for it in plan.corpora.filtered_pairs)
        kept = sum(self._filtered(*it) for it in plan.corpora.filtered_pairs)
        sampled = sum(self._epoch_tokens(it) for it in plan.models.trained if it.system == "multi")
        # Raw text lies in downloads, parts and shards; kept text in shards and the corpus.
        text = (3 * raw + 2 * kept + sampled / _TOKENS_A_SENTENCE) * _BYTES_A_PAIR / _COMPRESSION
        with_torch = len(set(plan.envs) & {"embed", "fairseq", "transformers"})
        envs = _ENV_GIGABYTES + with_torch * (
            _CUDA_ENV_GIGABYTES if self.study.device == "cuda" else _ENV_GIGABYTES
        )
        return (text + sum(map(self._model_bytes, plan.models.trained))) / 1e9 + envs

    @property
    def files(self) -> int:
        plan = self.plan
        shards = sum(self.study.corpora[corpus].shards for corpus, _ in plan.corpora.filtered_pairs)
        results = 8 * (shards + len(plan.corpora.used_parts)) + 60 * len(plan.outputs.evaluations)
        return results + _ENV_FILES * len(plan.envs)

    @property
    def training_hours(self) -> float:
        return (
            sum(map(self._training_tokens, self.plan.models.trained)) / _GPU_TOKENS_A_SECOND / 3600
        )

    @property
    def embedding_hours(self) -> float:
        corpora = self.plan.corpora
        pairs = sum(self._filtered(*it) for it in corpora.filtered_pairs if corpora.encoder(it[0]))
        return pairs / _GPU_PAIRS_A_SECOND / 3600
