"""The real library, with a small model of its real class and random weights."""

import pytest
import pytorch_lightning
import torch
import transformers
import yaml
from comet import load_from_checkpoint
from comet.models import RegressionMetric

from isomt.analyses.comet import judge_with_comet
from isomt.analyses.translations import write_lines
from isomt.quality.metrics.comet import comet
from isomt.storage import bitext
from support.hub import TINY, hub
from support.text import clean_pairs


def small_model(folder, encoder):
    tokenizer = transformers.AutoTokenizer.from_pretrained(hub("FacebookAI/xlm-roberta-base"))
    tokenizer.save_pretrained(encoder)
    sizes = {"vocab_size": len(tokenizer), "intermediate_size": 16, "max_position_embeddings": 514}
    transformers.XLMRobertaConfig(**TINY, **sizes).save_pretrained(encoder)
    torch.manual_seed(0)
    model = RegressionMetric(
        pretrained_model=str(encoder), hidden_sizes=[8], load_pretrained_weights=False
    )
    state = {"state_dict": model.state_dict(), "hyper_parameters": dict(model.hparams)}
    (folder / "checkpoints").mkdir(parents=True)
    state["pytorch-lightning_version"] = pytorch_lightning.__version__
    torch.save(state, folder / "checkpoints/model.ckpt")
    (folder / "hparams.yaml").write_text(yaml.safe_dump(dict(model.hparams)))


def test_the_score_is_the_librarys(tmp_path):
    folders, pairs = [tmp_path / "comet", tmp_path / "encoder"], clean_pairs("dev", "de", 20)
    small_model(*folders)
    sources, references = map(list, zip(*pairs, strict=True))
    lines = ["", *(reference[5:] for reference in references[1:])]
    bitext.write_pairs(tmp_path / "dev", pairs)
    write_lines(tmp_path / "lines", lines)
    judged = tmp_path / "judged"
    judge_with_comet([tmp_path / "lines"], ["en-de"], [tmp_path / "dev"], [], folders, judged)
    library = load_from_checkpoint(folders[0] / "checkpoints/model.ckpt", local_files_only=True)
    for guesses in (lines, sources):
        rows = zip(sources, guesses, references, strict=True)
        samples = [{"src": source, "mt": guess, "ref": truth} for source, guess, truth in rows]
        theirs = 100 * library.predict(samples, gpus=0).system_score
        assert comet.scorer(str(judged / "en-de.json")).score(guesses, references) == pytest.approx(
            theirs
        )
