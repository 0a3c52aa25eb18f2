"""Scores of point clouds, their estimators and their intervals, in NumPy alone."""
