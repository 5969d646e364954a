"""Weighted Catmull-Clark subdivision, from a recipe to patch grids and a mesh."""
