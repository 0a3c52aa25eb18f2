"""The jobs that run a finished or imported model over an evaluation set."""
