import numpy as np
import pytest
import torch

from isomt.corpus.filtering import laser, similarity
from isomt.corpus.filtering.fit_encoder import fit_encoder
from isomt.corpus.filtering.fitting_text import Fitting
from isomt.corpus.filtering.half_precision import Arithmetic
from isomt.corpus.preparing.vocabulary import train_length_model
from isomt.downloads.hub import download_hub_model
from isomt.errors import IsomtError
from isomt.jobs import processor
from isomt.storage import bitext
from opusfilter_peer import filter_with_opusfilter
from support.filtering import paper_rules, run_filters
from support.pretend_cuda import pretend_cuda
from support.text import CORPORA, EN, ROOT, RU, ZH, clean_pairs, lid_176, noisy_pairs

pytestmark = pytest.mark.slow
LANGUAGES = [EN, RU, ZH]


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoder")
    texts = [CORPORA / f"multiparallel/train.{language.code}.xz" for language in LANGUAGES]
    fit_encoder(texts, Fitting(LANGUAGES, 48, 2, 6000, 2000), folder / "store", folder / "encoder")
    return folder / "encoder"


def length_model(folder, pairs):
    bitext.write_pairs(folder / "text", pairs)
    train_length_model([folder / "text"], 3000, folder, folder / "length.model")
    return folder / "length.model"


def step_six(folder, encoder, language, device="cpu"):
    def score(shard, output):
        similarity.score_shard(shard, [encoder], [EN, language], folder / "store", output, device)

    return score


def auc(score, pairs):
    shuffled = [(source, pairs[row - 37][1]) for row, (source, _) in enumerate(pairs)]
    true, false = score([pairs, shuffled])
    return (true[:, None] > false).mean()


@pytest.mark.parametrize("language", [RU, ZH])
def test_the_fitted_encoder_tells_true_from_shuffled_pairs(encoder, language):
    files = [encoder / name for name in similarity.LASER_FILES]
    with similarity.laser_scorer(files, [EN, language], Arithmetic(), 2) as score:
        assert auc(score, clean_pairs("dev", language.code)) >= 0.9


def test_step_six_alone_rejects_a_line_and_a_new_threshold_embeds_nothing(
    tmp_path, encoder, monkeypatch
):
    good = (
        "Select the table that you want to copy.",
        "Выберите таблицу, которую нужно скопировать.",
    )
    unrelated = (good[0], "Возвращает число дней между двумя датами.")
    models = (length_model(tmp_path, noisy_pairs("train", "ru", 2000)), lid_176())
    arguments = (tmp_path, [[good, unrelated]], paper_rules(EN, RU), models)
    result = run_filters(*arguments, score=step_six(tmp_path, encoder, RU), min_similarity=0.5)
    assert (result.kept, result.rejected) == ([good], {"similarity": 1})
    monkeypatch.delattr(similarity, "laser_scorer")
    again = run_filters(*arguments, score=step_six(tmp_path, encoder, RU), min_similarity=-1)
    assert again.kept == [good, unrelated]


@pytest.mark.parametrize("language", [RU, ZH])
def test_the_kept_pairs_are_opusfilters(tmp_path, encoder, language):
    pairs = noisy_pairs("train", language.code, 3000)
    models, rules = (length_model(tmp_path, pairs), lid_176()), paper_rules(EN, language)
    theirs = filter_with_opusfilter(tmp_path / "peer", pairs, rules, *models, encoder)
    for shards in (1, 16):
        score = step_six(tmp_path, encoder, language)
        ours = run_filters(tmp_path, [pairs], rules, models, (), shards, score, min_similarity=0.5)
        assert ours.kept == theirs
    assert {"duplicate", "script", "language", "similarity"} <= set(ours.rejected)


def test_a_sentence_transformer_with_real_weights(tmp_path):
    name = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    folder = ROOT / "cache" / "huggingface" / name.replace("/", "--")
    if not folder.exists():
        download_hub_model(name, folder)
    pairs = clean_pairs("dev", "ru", 40)
    wrong = [(source, pairs[row - 17][1]) for row, (source, _) in enumerate(pairs)]
    score = step_six(tmp_path, folder, RU)
    kept = run_filters(
        tmp_path, [pairs + wrong], paper_rules(EN, RU), score=score, min_similarity=0.5
    ).kept
    assert (
        np.mean([pair in kept for pair in pairs])
        > 0.85
        > 0.2
        > np.mean([pair in kept for pair in wrong])
    )


def test_an_encoder_whose_positions_this_env_would_misread_is_refused(tmp_path):
    (tmp_path / "config.json").write_text('{"rope_parameters": {"rope_theta": 1e6}}')
    scorer = similarity.sentence_transformer_scorer(tmp_path, Arithmetic())
    with pytest.raises(IsomtError, match="saved by transformers 5"), scorer:
        pass


def test_a_gpu_job_without_a_gpu_stops(tmp_path, encoder):
    score = step_six(tmp_path, encoder, RU, "cuda")
    with pytest.raises(IsomtError, match=r"no CUDA.* set `device: cpu`"):
        run_filters(tmp_path, [clean_pairs("dev", "ru", 9)], paper_rules(EN, RU), score=score)


def test_on_a_gpu_the_cosines_are_the_cpus_and_tf32_is_off(tmp_path, encoder, monkeypatch):
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", True)
    bitext.write_pairs(
        tmp_path / "shard", [(f"0\t{en}", ru) for en, ru in clean_pairs("dev", "ru", 30)]
    )
    step_six(tmp_path / "cpu", encoder, RU)(tmp_path / "shard", tmp_path / "cpu.npy")
    with pretend_cuda():
        step_six(tmp_path / "gpu", encoder, RU, "cuda")(tmp_path / "shard", tmp_path / "gpu.npy")
    np.testing.assert_allclose(
        np.load(tmp_path / "gpu.npy"), np.load(tmp_path / "cpu.npy"), atol=1e-6
    )
    assert not torch.backends.cudnn.allow_tf32 and not torch.backends.cuda.matmul.allow_tf32


@pytest.mark.skipif(not processor.has_bf16(), reason="this CPU has no bf16 instructions")
def test_half_precision_keeps_the_cosines_close_and_every_decision(encoder, monkeypatch):
    monkeypatch.setattr(laser, "_NARROWEST_IN_HALF", 0)
    files, pairs = [encoder / name for name in similarity.LASER_FILES], noisy_pairs("dev", "ru")

    def cosines(*settings):
        with similarity.laser_scorer(files, [EN, RU], Arithmetic("cpu", *settings), 1) as score:
            return next(score([pairs]))

    exact = cosines("fp32")
    threshold = float(np.quantile(exact, 0.5, method="midpoint")) + 1e-5  # where they are densest
    half = cosines("mixed", threshold)
    assert 1e-5 < np.abs(half - exact).max() < 0.01
    assert ((half >= threshold) == (exact >= threshold)).all()


def test_a_cosine_that_overflowed_is_scored_again():
    answers = iter([np.array([0.9, np.nan, 0.501]), np.array([0.2, 0.499])])
    scored = Arithmetic("cpu", "bf16").cosines(lambda pairs: next(answers), [("a", "b")] * 3)
    assert scored.tolist() == [0.9, 0.2, 0.499]
