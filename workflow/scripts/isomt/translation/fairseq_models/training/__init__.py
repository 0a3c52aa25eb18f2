"""fairseq's side of training: its batches, loss and optimiser, as one `Trainable`."""
