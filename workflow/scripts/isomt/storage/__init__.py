"""The files through which the stages meet, and the store that keeps the costly ones."""
