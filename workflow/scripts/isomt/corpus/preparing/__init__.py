"""From filtered text to what a model trains on: samples, vocabularies, binaries and checks."""
