import numpy as np
import pytest
import torch

from isomt.analyses.intervention import Intervention, intervene
from isomt.errors import IsomtError
from isomt.specs import Direction
from isomt.storage import bitext
from isomt.storage.features import Features
from isomt.translation.fairseq_models.subwords import EOS, PAD
from isomt.translation.model_files import ModelCard, ModelFiles
from isomt.translation.shifting import Shifted, mean_output, shifts
from isomt.translation.translator import Example, Tokens
from support.training import dev_pairs

DIRECTIONS = [Direction(f"en-{target}", f"<2{target}>") for target in ("ru", "de")]
SETS = [dev_pairs(target, 16) for target in ("ru", "de")]


def run(data, trained, folder, intervention):
    paths = [folder / direction.pair for direction in DIRECTIONS]
    for path, pairs in zip(paths, SETS, strict=True):
        bitext.write_pairs(path, pairs)
    card = ModelCard("m", "fairseq", ["checkpoint", "sentencepiece", "dictionary"])
    files = [trained.weights(trained.finished["updates"]), data.sentencepiece, data.dictionary]
    intervene(ModelFiles(files, card), DIRECTIONS, paths, intervention, 2, folder / "out")
    return folder / "out"


def test_an_intervention_of_size_zero_changes_no_translation(data, trained, tmp_path):
    folder, translator = (
        run(data, trained, tmp_path, Intervention(1, 0, 1)),
        data.translator(trained),
    )
    for direction, pairs in zip(DIRECTIONS, SETS, strict=True):
        plain = translator.translate(translator.examples(pairs[1::2], direction), beam=2)
        for change in ("none", "remove", "swap", "random"):
            assert (folder / change / f"{direction.pair}.txt").read_text().splitlines() == plain


def test_removing_the_offsets_brings_the_languages_together_on_unseen_sentences(
    data, trained, tmp_path
):
    folder = run(data, trained, tmp_path, Intervention(2, 1, 1))

    def between(change):
        ru, de = (Features(folder / change / f"{way.pair}.npz") for way in DIRECTIONS)
        return ru["decoder_content"].mean((0, 1)) - de["decoder_content"].mean((0, 1))

    assert np.linalg.norm(between("remove")) < np.linalg.norm(between("none")) / 2
    assert between("swap") @ between("none") < 0 < between("random") @ between("none")


def test_a_layer_that_the_model_lacks_is_named(data, trained, tmp_path):
    with pytest.raises(IsomtError, match=r"intervention\.layer, for m: there is no layer 3"):
        run(data, trained, tmp_path, Intervention(3, 1, 1))


def test_each_change_moves_a_languages_mean_where_it_says():
    means = dict(zip("abc", torch.eye(3, dtype=torch.float64), strict=True))
    found = {change: of_language["a"] for change, of_language in shifts(means, seed=1).items()}
    assert (means["a"] + found["remove"]).tolist() == pytest.approx([1 / 3] * 3)
    assert (means["a"] + found["swap"]).equal(means["b"])
    assert found["random"].norm() == pytest.approx(found["remove"].norm())


@pytest.mark.parametrize("arch", ["transformer", "transformer_lm"])
def test_decoding_is_shifted_exactly_as_the_measured_states_are(data, tmp_path, arch):
    plain = data.translator(data.train(tmp_path, arch=arch, max_updates=30))
    examples = plain.examples(SETS[0][:4], DIRECTIONS[0])
    mean = mean_output(plain, 1, examples)
    assert mean.numpy() == pytest.approx(plain.token_moments(examples)["decoder"][1].mean, abs=1e-5)
    shifted = Shifted(plain, 1, -3 * mean)

    @torch.no_grad()
    def greedy(example):
        start = example.decoder.pooled_from + 1
        ids = example.decoder.ids[:start]
        while len(ids) < start + 5 and (len(ids) == start or ids[-1] != EOS):
            so_far = Example(example.encoder, Tokens(ids, range(0)), example.labels)
            logits = shifted.run([so_far]).logits()[0, -1]
            logits[[PAD, EOS] if len(ids) == start else [PAD]] = -torch.inf
            ids = [*ids, int(logits.argmax())]
        return " ".join(plain.target.decode(ids[start:]).split())

    lines = shifted.translate(examples, beam=1)
    assert lines != plain.translate(examples, beam=1)
    assert all(map(str.startswith, lines, map(greedy, examples)))
