"""Tabu search, its objective, and the evaluation of batches of bytes."""
