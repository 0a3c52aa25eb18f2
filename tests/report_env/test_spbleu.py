"""A small vocabulary stands in for FLORES-200's, in the place where sacrebleu looks for it."""

import pytest
from sacrebleu.metrics import BLEU
from sacrebleu.tokenizers import tokenizer_spm

from isomt.corpus.preparing.vocabulary import train_length_model
from isomt.quality.metrics.spbleu import spbleu
from isomt.storage import bitext
from support.text import clean_pairs


def test_it_is_sacrebleus_flores200(tmp_path, monkeypatch):
    pairs, model = clean_pairs("dev", "zh", 200), tmp_path / "models/flores200sacrebleuspm"
    bitext.write_pairs(tmp_path / "text", pairs)
    train_length_model([tmp_path / "text"], 900, tmp_path, model)
    monkeypatch.setattr(tokenizer_spm, "SACREBLEU_DIR", str(tmp_path))
    monkeypatch.delattr(tokenizer_spm, "download_file")
    references = [target for _, target in pairs]
    lines = [target[2:] + source[:9] for source, target in pairs]
    theirs = BLEU(tokenize="flores200").corpus_score(lines, [references]).score
    assert 10 < spbleu.scorer(str(model)).score(lines, references) == pytest.approx(theirs)
