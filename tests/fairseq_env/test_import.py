import json
import math
import os
import random
import shutil
import subprocess
import sys
from dataclasses import asdict, replace

import pytest
import torch
from fairseq.models.transformer import TransformerConfig
from omegaconf import OmegaConf

from isomt.analyses.plausibility import check_import
from isomt.analyses.score_tables import Identity, ScoreTable
from isomt.corpus.preparing.settings import VocabularySpec
from isomt.corpus.preparing.vocabulary import train_vocabulary
from isomt.errors import IsomtError
from isomt.specs import Direction
from isomt.storage import bitext
from isomt.translation import checkpoints
from isomt.translation.fairseq_models.arguments import flags
from isomt.translation.model_files import ModelCard, ModelFiles, load_translator
from isomt.translation.translator import UNSCORED
from support.text import clean_pairs
from support.training import TRAINING, dev_pairs

TAGS = ["__en__", "__ru__", "__de__"]
ROLES = ["checkpoint", "sentencepiece", "dictionary"]


class Payload:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


@pytest.mark.parametrize("zipped", [True, False])
def test_loading_runs_no_code(tmp_path, zipped):
    torch.save(
        {"model": Payload(tmp_path / "ran")},
        tmp_path / "bad.pt",
        _use_new_zipfile_serialization=zipped,
    )
    with pytest.raises(IsomtError, match=r"it would run \w+\.mkdir"):
        checkpoints.load(tmp_path / "bad.pt")
    assert not (tmp_path / "ran").exists()


def test_a_torchscript_program_is_refused(tmp_path):
    torch.jit.script(torch.nn.Linear(2, 2)).save(str(tmp_path / "program.pt"))
    with pytest.raises(IsomtError, match="TorchScript"):
        checkpoints.load(tmp_path / "program.pt")


@pytest.fixture(
    scope="module", params=[("tgt", False), ("src", True)], ids=["encoder-tag", "decoder-tag"]
)
def stock(request, data, tmp_path_factory):
    """A checkpoint of stock fairseq, its directions, and the loss that it reported for each."""
    encoder_tag, decoder_tag = request.param
    folder = tmp_path_factory.mktemp("stock")
    for target in ("ru", "de"):
        shutil.copytree(data.binarise(target, [], f"plain-{target}"), folder, dirs_exist_ok=True)
    settings = {
        **TRAINING.options,
        **{
            "task": "translation_multi_simple_epoch",
            "langs": "en,ru,de",
            "lang_pairs": "en-ru,en-de",
        },
        **{"encoder_langtok": encoder_tag, "decoder_langtok": decoder_tag, "arch": "transformer"},
        **{
            "criterion": "label_smoothed_cross_entropy",
            "optimizer": "adam",
            "lr": 0.01,
            "dropout": 0,
        },
        **{"max_tokens": 400, "max_epoch": 4, "num_workers": 0, "log_format": "json"},
        **{"save_dir": folder, "no_epoch_checkpoints": True, "disable_validation": False},
    }
    command = [sys.executable, "-m", "fairseq_cli.train", folder, *flags(settings)]
    log = subprocess.run(command, capture_output=True, text=True, check=True)
    line = [
        logged for logged in (log.stdout + log.stderr).splitlines() if '"valid_nll_loss"' in logged
    ][-1]
    tags = (lambda tag: ("__en__", tag)) if decoder_tag else (lambda tag: (tag, None))
    directions = [Direction(f"en-{target}", *tags(f"__{target}__")) for target in ("ru", "de")]
    files = [folder / "checkpoint_last.pt", data.sentencepiece, data.dictionary]
    return files, directions, float(json.loads(line[line.index("{") :])["valid_nll_loss"])


@pytest.mark.parametrize("as_nodes", [False, True])
def test_settings_as_hydra_stores_them(data, trained, tmp_path, as_nodes):
    ours = trained.weights(trained.finished["updates"])
    state = checkpoints.load(ours)
    model = json.loads(
        json.dumps(asdict(TransformerConfig.from_namespace(state["args"])), default=str)
    )
    settings = {"model": model | {"_name": "transformer"}}
    state |= {"args": None, "cfg": OmegaConf.create(settings) if as_nodes else settings}
    torch.save(state, tmp_path / "hydra.pt")
    losses = []
    for path in (ours, tmp_path / "hydra.pt"):
        files = [path, data.sentencepiece, data.dictionary]
        translator = load_translator(ModelCard("m", "fairseq", ROLES), files, "cpu")
        losses.append(
            translator.loss(translator.examples(clean_pairs("dev", "ru", 8), Direction("en-ru")))
        )
    assert losses[0] == losses[1]


def check(tmp_path, files, directions, tags=TAGS):
    bitext.write_pairs(tmp_path / "dev", clean_pairs("dev", "ru", 50))
    card = ModelCard("theirs", "fairseq", ROLES, [], tags)
    outputs, sets = [tmp_path / "out", tmp_path / "prompts"], [tmp_path / "dev"]
    check_import(
        ModelFiles(files, card), Identity({"system": "theirs"}), directions[:1], sets, *outputs
    )
    return list(ScoreTable.load(outputs[0]).records())


def test_another_models_sentencepiece_is_refused(data, trained, tmp_path):
    other = tmp_path / "spm.model"
    spec = VocabularySpec(600, "bpe", 0.999, True, "identity", 9999, [])
    train_vocabulary([data.folder / "train.de"], spec, "size", tmp_path, other, tmp_path / "dict")
    files = [trained.weights(trained.finished["updates"]), other, data.dictionary]
    with pytest.raises(IsomtError, match="of the dictionary is not in the SentencePiece model"):
        check(tmp_path, files, [Direction("en-ru", "<2ru>")], tags=[])


@pytest.mark.slow
def test_a_stock_checkpoint_has_the_loss_that_fairseq_reports(stock, tmp_path):
    files, directions, bits = stock
    translator = load_translator(ModelCard("theirs", "fairseq", ROLES, [], TAGS), files, "cpu")
    examples = [
        example
        for direction in directions
        for example in translator.examples(dev_pairs(direction.pair[3:]), direction)
    ]
    # fairseq scores a target's tag too.
    with_tags = [
        replace(plain, labels=[*plain.decoder.ids[1:], plain.labels[-1]]) for plain in examples
    ]
    assert translator.loss(with_tags) / math.log(2) == pytest.approx(bits, abs=1e-3)
    scored = [label for label in examples[0].labels if label != UNSCORED]
    assert len(scored) == len(examples[0].decoder.content) + 1
    assert check(tmp_path, files, directions)[0]["metric"] == "loss"
    assert not any("__" in line for line in translator.translate(examples, beam=2))


@pytest.mark.slow
def test_a_wrong_dictionary_or_language_list_is_refused(stock, tmp_path):
    files, directions, _ = stock
    entries = files[2].read_text().splitlines(keepends=True)
    (tmp_path / "shuffled").write_text("".join(random.Random(0).sample(entries, len(entries))))
    with pytest.raises(IsomtError, match="dictionary is another model's or in another order"):
        check(tmp_path, [*files[:2], tmp_path / "shuffled"], directions)
    with pytest.raises(IsomtError, match="`languages` is not in the order"):
        check(tmp_path, files, directions, ["__en__", "__de__", "__ru__"])
    with pytest.raises(IsomtError, match="whole language list"):
        check(tmp_path, files, directions, TAGS[:2])
