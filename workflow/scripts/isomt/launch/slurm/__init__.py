"""Talking to SLURM: its queue, its limits, and jobs that outlive the run that submitted them."""
