"""The parts of `gpu_trial.py`."""
