"""What surrounds a run: conda, scratch space, resources, retries, recovery."""
