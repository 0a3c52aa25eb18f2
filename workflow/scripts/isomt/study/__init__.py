"""A study: its config, the plan that follows from it, and what it will cost."""
