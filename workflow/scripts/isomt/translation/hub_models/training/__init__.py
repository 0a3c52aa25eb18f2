"""Fine-tuning a hub model in our loop."""
