import numpy as np
import pytest
import torch

from isomt import isoscore
from isomt.specs import Direction
from isomt.translation.training.loss_terms import LOSS_TERMS
from isomt.translation.training.settings import WeightedTerm
from support.text import clean_pairs

PENALTY = LOSS_TERMS["isotropy"].penalty


def test_the_penalty_is_one_less_isoscore_and_its_gradient_is_right():
    torch.manual_seed(0)
    states = (torch.randn(20, 6, dtype=torch.float64) * torch.arange(1, 7) + 3).requires_grad_()
    assert PENALTY(states).item() == pytest.approx(1 - isoscore(states.detach().numpy()))
    assert torch.autograd.gradcheck(PENALTY, [states])
    assert np.isfinite(PENALTY(states[:1]).item())


def test_the_weight_moves_the_score_its_way_and_stays_out_of_the_loss(data, tmp_path):
    def trained_with(weight):
        terms = [WeightedTerm("isotropy", 1, weight)] if weight else []
        folder = data.train(tmp_path, loss_terms=terms, max_updates=50)
        model = data.translator(folder)
        examples = model.examples(clean_pairs("dev", "ru", 40), Direction("en-ru", "<2ru>"))
        scatter = model.token_moments(examples)["decoder"][-1].scatter
        loss = next(row for row in folder.finished["history"] if row["metric"] == "train_loss")
        return np.trace(scatter) ** 2 / np.square(scatter).sum(), loss["value"]

    (squeezed, squeezed_loss), (plain, plain_loss), (spread, _) = map(trained_with, (-5.0, 0, 5.0))
    assert squeezed < plain < spread
    assert squeezed_loss > plain_loss - 1  # with the term, it would be nearly 5 lower
