"""Reading a coarse and a dense ring of quads from each format that trimesh writes.

uv run python benchmarks/reading.py
"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import trimesh
from scale import sized

from venustas.forms.io.cagefile import read_cage


def main():
    with TemporaryDirectory() as folder:
        for side in (12, sized(300, 16)):
            ring = trimesh.creation.torus(3, 1, side, side)
            for suffix in ("obj", "ply", "stl", "glb", "3mf"):
                ring.export(path := Path(folder) / f"ring.{suffix}")
                if side == 12:
                    read_cage(path)  # loads the libraries
                began = time.process_time()
                faces = len(read_cage(path, triangles="join").faces)
                seconds = time.process_time() - began
                print(f"{suffix}: {len(ring.faces):,} triangles, {faces:,} faces, {seconds:.2f} s")


if __name__ == "__main__":
    main()
