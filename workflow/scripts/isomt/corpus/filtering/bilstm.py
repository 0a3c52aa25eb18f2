"""What laserembeddings' encoder makes of sentences that are padded on the right."""

from typing import Any

import torch
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence


def _packed(lstm: Any, states: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
    packed = pack_padded_sequence(states, lengths, enforce_sorted=False)
    return pad_packed_sequence(lstm(packed)[0])[0]


def _each_direction_alone(lstm: Any, states: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
    """The CPU's fused LSTM takes no packed sentences, so those read backwards are turned round."""
    steps, rows, _ = states.shape
    step = torch.arange(steps)[:, None]
    turned = (
        torch.where(step < lengths, lengths - 1 - step, step) * rows + torch.arange(rows)
    ).ravel()
    start = [states.new_zeros(1, rows, lstm.hidden_size)] * 2
    weights = iter(lstm.all_weights)

    def forwards(read: torch.Tensor) -> torch.Tensor:
        return torch.lstm(read, start, next(weights), True, 1, 0.0, lstm.training, False, False)[0]

    def turn(read: torch.Tensor) -> torch.Tensor:
        return read.flatten(0, 1).index_select(0, turned).view_as(read)

    for _ in range(lstm.num_layers):
        ahead = forwards(states)
        states = (
            torch.cat([ahead, turn(forwards(turn(states)))], 2) if lstm.bidirectional else ahead
        )
    return states


def embeddings(network: Any, ids: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
    """`ids` is [sentence, position], on the network's device; `lengths` is on the CPU."""
    run = _packed if ids.is_cuda else _each_direction_alone
    states = run(network.lstm, network.embed_tokens(ids.T), lengths)
    is_padding = (torch.arange(ids.size(1))[:, None] >= lengths).to(ids.device)
    return states.masked_fill(is_padding[:, :, None], -torch.inf).max(dim=0).values
