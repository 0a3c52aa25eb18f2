"""Each file declares a `FairseqFamily`."""
