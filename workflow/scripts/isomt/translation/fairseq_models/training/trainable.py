"""A recipe's fairseq model, with its binarised data and its optimiser."""

import copy
from pathlib import Path

import fairseq
import torch

from isomt.jobs.devices import DTYPES
from isomt.specs import Json, target_of
from isomt.storage.files import read_json
from isomt.translation import checkpoints
from isomt.translation.fairseq_models import arguments
from isomt.translation.fairseq_models.family import FairseqFamily, family_of
from isomt.translation.fairseq_models.subwords import Subwords
from isomt.translation.fairseq_models.training import starting_weights
from isomt.translation.fairseq_models.training.batches import Binaries, TrainingData
from isomt.translation.fairseq_models.training.criterion import Criterion
from isomt.translation.fairseq_models.training.updates import Updater
from isomt.translation.fairseq_models.user_code import import_user_code
from isomt.translation.fairseq_models.wiring import Wiring
from isomt.translation.training.attempt import Attempt
from isomt.translation.training.batch_order import Steps
from isomt.translation.training.team import Team
from isomt.translation.training.trainable import Step, Trainable, ValidationSet, training_precision


def _validation_set(translator: FairseqFamily, binaries: Binaries) -> ValidationSet:
    sources, targets = binaries.dataset("valid", 0), binaries.dataset("valid", 1)
    language = target_of(binaries.pair)
    examples = [
        translator.example_of(sources[row].tolist(), targets[row].tolist(), language)
        for row in range(len(sources))
    ]
    return ValidationSet(examples, read_json(binaries.folder / "references.json"))


class FairseqTrainable(Trainable):
    data: TrainingData

    def __init__(self, attempt: Attempt, team: Team, saved: Json | None = None) -> None:
        training, machine = attempt.training, attempt.machine
        self.training, self._team = training, team
        self._splits_batches = training.splits_batches_on(machine.device)
        self.versions = {"fairseq": fairseq.__version__, "torch": str(torch.__version__)}
        binaries = [Binaries.open(folder) for folder in attempt.binaries]
        import_user_code(training.user_code)
        self.family, self.arguments = family_of(training.arch), arguments.parse(training)
        assert attempt.sentencepiece
        subwords = Subwords.load(attempt.sentencepiece, binaries[0].dictionary, [])
        wiring, subwords, _ = Wiring.of(vars(self.arguments), subwords, subwords)
        self.data = TrainingData(binaries, training, wiring)

        config = arguments.as_config(self.arguments)
        task = arguments.make_task(subwords.dictionary, subwords.dictionary)
        torch.manual_seed(training.seed)
        self.model = self.family.build(copy.copy(self.arguments), task)
        if saved:
            self.model.load_state_dict(saved["model"])
        elif attempt.start_files:
            starting_weights.load_into(self.model, attempt.start_files, subwords)
        self.model.to(machine.device)
        self.precision = training_precision(machine, self.arguments.decoder_embed_dim)
        criterion = Criterion(self.family, training, DTYPES[self.precision])
        self.updater = Updater(self.model, criterion, config, training, team)
        tokens = machine.pass_tokens or (training.update_tokens if machine.device == "cuda" else 0)
        self.updater.batches_a_pass = max(1, tokens // training.batch_tokens)
        if saved:
            self.updater.restore(saved)

        self.translator = translator = self.family(self.model, subwords, subwords, wiring)
        self.validation_sets = {
            of_pair.pair: _validation_set(translator, of_pair) for of_pair in binaries
        }

    def begin_epoch(self, epoch: int) -> Steps:
        self.updater.scheduler.step_begin_epoch(epoch)
        return self.data.steps(epoch)

    def update(self, step: Step, tokens: int, updates: int) -> torch.Tensor | None:
        part = self._team.part_of(step, self._splits_batches)
        return self.updater.update(list(map(self.data.collate, part)), tokens, updates)

    def state(self) -> Json:
        return {"model": self.model.state_dict(), **self.updater.state()}

    def save_weights(self, path: Path, updates: int) -> None:
        checkpoints.save_weights(path, self.model, self.arguments, updates)
