"""From the scores of single models to intervals over models, claims and verdicts."""
