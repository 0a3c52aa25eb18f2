"""A hub model, with its tokenised text and its optimiser."""

from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import torch

from isomt.jobs.devices import DTYPES, use_full_float32
from isomt.specs import Json
from isomt.translation import checkpoints
from isomt.translation.hub_models import adapters, from_folder
from isomt.translation.hub_models.training.examples import TrainingExamples, pairs_in
from isomt.translation.hub_models.training.updates import Updater
from isomt.translation.model_files import ModelCard
from isomt.translation.training.attempt import Attempt
from isomt.translation.training.team import Team
from isomt.translation.training.trainable import Step, Trainable, ValidationSet, training_precision


class HubTrainable(Trainable):
    data: TrainingExamples

    def __init__(self, attempt: Attempt, team: Team, saved: Json | None = None) -> None:
        training, start, self._team = attempt.training, attempt.training.start, team
        assert start
        self._splits_batches = training.splits_batches_on(attempt.machine.device)
        use_full_float32()
        card = ModelCard(attempt.name, start.kind, ["folder"], dtype=start.dtype, chat=start.chat)
        files = {"folder": attempt.start_files[0]}
        card = replace(card, declared_at="init_from")
        family = from_folder.load(card, files, attempt.machine.device, training.dropout)
        # Settled on the starting weights, since fine-tuning could change the answer.
        chat = saved["chat"] if saved else family.uses_chat(start.directions[0])
        family.card = replace(card, chat=chat)
        self._described = {"chat": chat, "lora_rank": start.lora_rank}

        texts = dict(zip(attempt.binaries, start.directions, strict=True))
        longest = min(training.max_positions, family.max_positions)
        self.data = TrainingExamples(family, texts, replace(training, max_positions=longest))
        self.unknown_share = self.data.unknown_share
        self.validation_sets = {}
        for folder, direction in texts.items():
            pairs = list(pairs_in(folder, "valid"))
            self.validation_sets[direction.pair] = ValidationSet(
                family.examples(pairs, direction), [target for _, target in pairs]
            )

        torch.manual_seed(training.seed)
        if start.lora_rank:
            adapters.with_adapters(family.model, start.lora_rank, training.dropout)
        width = family.model.get_output_embeddings().weight.size(1)
        # Many pretrained models overflow in fp16.
        self.precision = training_precision(attempt.machine, width).replace("fp16", "fp32")
        self.updater = Updater(family, training, team, DTYPES[self.precision])
        if saved:
            adapters.restore(family.model, saved["model"])
            self.updater.optimizer.load_state_dict(saved["optimizer"])
        self.translator = family
        self.versions = {"transformers": version("transformers"), "torch": str(torch.__version__)}
        self.versions |= {"peft": version("peft")} if start.lora_rank else {}

    def update(self, step: Step, tokens: int, updates: int) -> torch.Tensor:
        part = self._team.part_of(step, self._splits_batches)
        batches = [list(map(self.data.example, rows)) for rows in part]
        return self.updater.update(batches, tokens, updates)

    def _weights(self) -> Json:
        weights = adapters.trained_weights(self.translator.model).items()
        return self._described | {"model": {name: value.detach().cpu() for name, value in weights}}

    def state(self) -> Json:
        return self._weights() | {"optimizer": self.updater.optimizer.state_dict()}

    def save_weights(self, path: Path, updates: int) -> None:
        checkpoints.save(path, self._weights())
