"""Training a model. `job` leads through `processes` and `worker` to the `loop`."""
