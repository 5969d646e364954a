"""Tabu search over bytes, its objective, and the workers that draw and assess its batches."""
