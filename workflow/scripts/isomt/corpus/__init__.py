"""From raw text to training data: sources, reading, filters, sampling, vocabularies."""
