"""What every job has around its function: its receipt, its messages and its findings."""
