"""Cages and the plain geometry of polygon meshes: topology, boundaries and symmetry."""
