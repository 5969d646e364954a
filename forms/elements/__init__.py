"""Columns, tiles and vessels at real sizes: their cages, plain surfaces and limits."""
