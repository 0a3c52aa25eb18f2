"""`isomt inspect` and `isomt measure`, on models and tensors that PyTorch itself saved."""

import json

import numpy as np
import pytest

import isomt
from isomt.storage.files import read_tsv
from support.project import Project, keep_hub_models
from support.report import text_of_report
from support.text import ENVS, ROOT, lines

pytestmark = pytest.mark.slow
WITH_TORCH = ENVS / "transformers/bin/python"

SAVE_CHECKPOINTS = """
import string, torch, transformers
pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
pieces += [start + letter for letter in string.printable[:94] + "ß„“" for start in ("", "##")]
tokenizer = transformers.BertTokenizer(vocab={piece: id for id, piece in enumerate(pieces)})
sizes = dict(hidden_size=16, num_hidden_layers=2, num_attention_heads=2, intermediate_size=16)
for step in (500, 90):
    torch.manual_seed(step)
    model = transformers.BertForMaskedLM(transformers.BertConfig(vocab_size=len(pieces), **sizes))
    model.save_pretrained(f"my run/checkpoint-{step}")
    tokenizer.save_pretrained(f"my run/checkpoint-{step}")
"""

SAVE_PLANTED = """
import string, torch, transformers
pieces = ["<pad>", "</s>", "<unk>", "▁", *string.printable[:94]]
tokenizer = transformers.T5Tokenizer(vocab=[(piece, -1.0) for piece in pieces], extra_ids=0)
sizes = dict(d_model=16, d_kv=8, d_ff=16, num_layers=2, num_heads=2, initializer_factor=0.3)
config = transformers.T5Config(vocab_size=len(pieces), decoder_start_token_id=0, **sizes)
for name in ("plain", "gain", "eos"):
    torch.manual_seed(0)
    model = transformers.T5ForConditionalGeneration(config)
    model.decoder.final_layer_norm.weight.data[3] *= 30 if name == "gain" else 1
    model.shared.weight.data[tokenizer.eos_token_id] *= 300 if name == "eos" else 1
    model.save_pretrained(name)
    tokenizer.save_pretrained(name)
"""

SAVE_TENSORS = """
import numpy, pathlib, safetensors.torch, torch
states = torch.randn(60, 3, 8).bfloat16()
numpy.save("plain.npy", states.float().numpy())
torch.save(states.transpose(0, 2).contiguous().transpose(0, 2), "strided.pt")
torch.save(torch.nn.Parameter(states.double()), "parameter.pt")
torch.save(tuple(states.half().unbind(1)), "layers.pt")
torch.save({"states": states, "labels": torch.arange(60)}, "named.pt")
safetensors.torch.save_file({"states": states}, "named.safetensors")
torch.save(states[:, 2], "last.pt")
torch.save(pathlib.Path("code"), "object.pt")
"""


@pytest.fixture
def project(tmp_path):
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache/envs").symlink_to(ROOT / "cache/envs")
    for language in ("en", "de"):
        text = "\n".join(lines(f"multiparallel/dev.{language}", 24))
        (tmp_path / f"my.{language}").write_text(text)
    return Project(tmp_path)


def test_a_hub_model_from_a_folder_with_only_text(project, tmp_path):
    keep_hub_models(tmp_path, "inspect")
    texts = ["en=my.en", "deu=my.de", "--max-lines", "12"]
    output = project.call("isomt", "inspect", "google-t5/t5-small", *texts, "--device", "cpu")
    assert output.index("figure_models.png") < output.index("Its BLEU is")
    assert "its decoder's final norm decides the last layer's score" in output
    study = isomt.load(tmp_path / "results/inspect")
    assert study.features().shape == (12, 512)
    score = study.metrics.query("metric == 'isoscore_before_norm' and side == 'decoder'")["value"]
    with pytest.warns(UserWarning, match="biased"):
        assert isomt.isoscore(study.features(before_norm=True)) == pytest.approx(score.item())
    assert study.sentences(side="encoder")["text"].tolist() == lines("multiparallel/dev.en", 12)
    assert "the hub’s commit" in (tmp_path / "results/inspect/report.html").read_text()


def test_an_encoders_checkpoints_side_by_side_and_on_one_file(project, tmp_path):
    project.call(WITH_TORCH, "-c", SAVE_CHECKPOINTS)
    command = ["isomt", "inspect", "--device", "cpu", "my run/checkpoint-500"]
    output = project.call(*command, "my run/checkpoint-90", "en=my.en", "de=my.de", "--name", "two")
    assert "checkpoint-90’s encoder uses" in output and "Their CKA is" in output
    results = tmp_path / "results/two"
    assert not (results / "translations").exists()
    steps = {
        row["model"]: row["step"] for row in read_tsv(results / "figures/figure_checkpoints.tsv")
    }
    assert steps == {"checkpoint-500": "500", "checkpoint-90": "90"}
    study = isomt.load(results)
    assert {"retrieval_accuracy", "mutual_knn", "id_twonn"} <= set(study.metrics["metric"])
    retrieval = study.metrics.query("metric == 'retrieval_accuracy'")
    drawn = read_tsv(results / "figures/figure_retrieval.tsv")
    assert {(row["model"], float(row["layer"])): float(row["value"]) for row in drawn} == (
        pytest.approx(retrieval.set_index(["system", "layer"])["value"].to_dict())
    )
    first, second = (study.features(system=name, pair="de", content=True) for name in steps)
    (row,) = (
        row for row in read_tsv(results / "tables/table_contrasts.tsv") if row["pair"] == "de"
    )
    assert float(row["difference"]) == pytest.approx(15 * isomt.compare(second, first).value)
    assert float(row["cka"]) == pytest.approx(isomt.cka(first, second))
    sentences = study.sentences(system="checkpoint-90", pair="all")
    assert sentences["language"].tolist() == ["en"] * 24 + ["de"] * 24
    assert sentences["text"].tolist()[24:] == lines("multiparallel/dev.de", 24)
    assert len(read_tsv(results / "figures/figure_projection.tsv")) == 2 * 48

    project.call(*command, "de=my.de")
    alone = isomt.load(tmp_path / "results/inspect").features(content=True)
    assert np.array_equal(alone, first) and len(isomt.load(results).metrics) == len(study.metrics)


def test_a_planted_gain_and_a_planted_eos_state_are_flagged(project, tmp_path):
    project.call(WITH_TORCH, "-c", SAVE_PLANTED)
    both = zip(*(lines(f"multiparallel/dev.{code}", 300) for code in ("en", "de")), strict=True)
    sides = zip(*(pair for pair in both if 40 < len(pair[0]) < 120), strict=True)
    for language, sentences in zip(("en", "de"), sides, strict=True):
        (tmp_path / f"my.{language}").write_text("\n".join(sentences))
    options = ["--no-translation", "--max-loss", "1e6", "--device", "cpu"]
    output = project.call(
        "isomt", "inspect", "plain", "gain", "eos", "en=my.en", "de=my.de", *options
    )
    results = tmp_path / "results/inspect"
    flagged = {
        (row["subject"].split()[3], row["message"].split(" decide")[0])
        for row in read_tsv(results / "audit/findings.tsv")
        if " decide" in row["message"]
    }
    assert flagged == {("gain", "its decoder's final norm"), ("eos", "special or prompt tokens")}
    assert "Undecided: gain’s decoder uses" in output
    assert "Undecided: gain’s decoder uses" in text_of_report(results)
    assert not (results / "translations").exists()


def test_measure_reads_what_pytorch_and_safetensors_save(project):
    def measured(file):
        return json.loads(project.call("bash", "-c", f"isomt measure {file} --json 2>said"))

    project.call(WITH_TORCH, "-c", SAVE_TENSORS)
    expected = measured("plain.npy")["states"]
    last = isomt.estimate(np.load(project.folder / "plain.npy")[:, 2])
    assert len(expected) == 3 and expected[2]["isoscore_debiased"] == pytest.approx(last.value)
    assert measured("last.pt") == pytest.approx(expected[2])
    for file in ("strided.pt", "parameter.pt", "layers.pt", "named.safetensors", "named.pt"):
        assert measured(file)["states"] == [pytest.approx(layer, rel=1e-4) for layer in expected]
    assert "'labels' is left out" in (project.folder / "said").read_text()
    assert "could run code" in project.call("isomt", "measure", "object.pt", status=2)
