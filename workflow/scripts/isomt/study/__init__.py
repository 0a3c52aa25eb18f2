"""The config, and the models, evaluations and files that it implies."""
