"""How good a model's translations are."""
