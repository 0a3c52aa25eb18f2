"""What a run shows of itself while it goes, and what `isomt status` shows of it."""
