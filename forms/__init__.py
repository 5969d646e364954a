"""Weights, cages, subdivision, rendering, measures and mesh files."""
