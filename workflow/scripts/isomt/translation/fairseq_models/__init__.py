"""fairseq's models, ours or from elsewhere. Both are loaded and run by the same code."""
