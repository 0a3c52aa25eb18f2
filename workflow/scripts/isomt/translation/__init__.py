"""All that runs a translation model: training, selection, decoding, hidden states."""
