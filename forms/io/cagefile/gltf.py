"""glTF 2, as a viewer shows it at rest.

trimesh passes over sparse and normalised accessors, morphs, skins, fans and instances.
"""

import json
import re
from base64 import b64decode
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from ...errors import VenustasError
from ...geometry.polygons import Points
from ..textfile import check_file
from .content import (
    AGAIN,
    MAX_FILE_BYTES,
    Content,
    Piece,
    check_count,
    cut_short,
    damage_reported,
    joined,
    not_a,
    placed,
    text_of,
)

_TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_TRIANGLES, _STRIP, _FAN = 4, 5, 6
# Extensions that are read here, or that leave the shape alone.
_KNOWN = re.compile(r"mesh_quantization|mesh_gpu_instancing|material|texture|light|technique")


def read_glb(data: bytes, folder: Path) -> Content:
    if not data.startswith(b"glTF"):
        raise not_a("a GLB")
    version, length, text_length = (int.from_bytes(data[k : k + 4], "little") for k in (4, 8, 12))
    if version == 1:
        raise VenustasError(f"this is glTF 1; {AGAIN} as glTF 2")
    if len(data) < max(length, 20):
        raise cut_short(f"at byte {len(data):,}")
    return read_gltf(data[20 : 20 + text_length], folder, data[28 + text_length :])


def read_gltf(data: bytes, folder: Path, binary: bytes = b"") -> Content:
    if not (text := text_of(data)).lstrip().startswith("{"):
        raise not_a("a glTF")
    with damage_reported():
        tree = json.loads(text)
        if isinstance(tree.get("meshes"), dict):
            raise VenustasError(f"this is glTF 1; {AGAIN} as glTF 2")
        for name in tree.get("extensionsRequired", []):
            if not _KNOWN.search(name):
                remedy = "Draco or meshopt" if "compression" in name else "it"
                raise VenustasError(
                    f"the extension {name!r:.60} is not read; {AGAIN} without {remedy}"
                )
        return joined(_Scene(tree, folder, binary).pieces(), "y")


class _Scene:
    def __init__(self, tree: dict[str, Any], folder: Path, binary: bytes) -> None:
        self._tree, self._folder, self._binary = tree, folder, binary
        self._buffer, self._accessor = cache(self._read_buffer), cache(self._read_accessor)
        self._nodes = tree.get("nodes") or [{"mesh": k} for k in range(len(tree.get("meshes", [])))]
        children = {child for node in self._nodes for child in node.get("children", [])}
        roots = [k for k in range(len(self._nodes)) if k not in children]
        self._roots = (tree.get("scenes") or [{}])[tree.get("scene", 0)].get("nodes", roots)
        self._world = dict(self._descend(roots, np.eye(4), set()))

    def pieces(self) -> Iterator[Piece]:
        for number, _ in self._descend(self._roots, np.eye(4), set()):
            if "mesh" in (node := self._nodes[number]):
                mesh = self._tree["meshes"][node["mesh"]]
                whole = joined(self._primitives(node, mesh), "y")
                is_posed = "skin" in node and "JOINTS_0" in mesh["primitives"][0]["attributes"]
                world = np.eye(4) if is_posed else self._world[number]
                for instance in self._instances(node):
                    yield placed(world @ instance, whole.vertices, whole.faces)

    def _primitives(self, node: dict[str, Any], mesh: dict[str, Any]) -> Iterator[Piece]:
        """One for each of an object's materials."""
        for primitive in mesh["primitives"]:
            attributes = primitive["attributes"]
            if primitive.get("mode", _TRIANGLES) < _TRIANGLES or "POSITION" not in attributes:
                continue
            faces = self._triangles(primitive)
            points = self._accessor(attributes["POSITION"])
            weights = node.get("weights", mesh.get("weights", []))
            for weight, target in zip(weights, primitive.get("targets", []), strict=False):
                if weight and "POSITION" in target:
                    points = points + weight * self._accessor(target["POSITION"])
            if "skin" in node and "JOINTS_0" in attributes:
                points = self._posed(points, attributes, self._tree["skins"][node["skin"]])
            yield points, faces

    def _descend(
        self, numbers: list[int], above: NDArray[Any], seen: set[int]
    ) -> Iterator[tuple[int, NDArray[Any]]]:
        for number in numbers:
            if number in seen:
                raise ValueError(f"node {number} stands in the scene twice")
            seen.add(number)
            yield number, (matrix := above @ _matrix(self._nodes[number]))
            yield from self._descend(self._nodes[number].get("children", []), matrix, seen)

    def _instances(self, node: dict[str, Any]) -> Iterator[NDArray[Any]]:
        given = node.get("extensions", {}).get("EXT_mesh_gpu_instancing", {}).get("attributes", {})
        names = [name for name in ("translation", "rotation", "scale") if name.upper() in given]
        rows = zip(*(self._accessor(given[name.upper()]) for name in names), strict=True)
        return (_matrix(dict(zip(names, row, strict=True))) for row in (rows if names else [()]))

    def _triangles(self, primitive: dict[str, Any]) -> list[list[int]]:
        number = primitive.get("indices", primitive["attributes"]["POSITION"])
        count, mode = self._tree["accessors"][number]["count"], primitive.get("mode", _TRIANGLES)
        check_count(count // 3 if mode == _TRIANGLES else count - 2)
        order = self._accessor(number).ravel() if "indices" in primitive else np.arange(count)
        k = np.arange(count - 2)
        corners = {
            _TRIANGLES: np.arange(count),
            _STRIP: np.c_[k, k + 1 + k % 2, k + 2 - k % 2],
            _FAN: np.c_[0 * k, k + 1, k + 2],
        }[mode].reshape(-1, 3)
        return list(order[corners].astype(np.int64).tolist())

    def _posed(self, points: Points, attributes: dict[str, int], skin: dict[str, Any]) -> Points:
        """A skinned mesh follows its joints, and not its own node."""
        joints = np.array([self._world[joint] for joint in skin["joints"]])
        if "inverseBindMatrices" in skin:
            bound = self._accessor(skin["inverseBindMatrices"])[: len(joints)]
            joints = joints @ bound.reshape(-1, 4, 4).mT
        sets = [name.removeprefix("JOINTS") for name in attributes if name.startswith("JOINTS_")]
        chosen = np.hstack([self._accessor(attributes["JOINTS" + k]) for k in sets]).astype(int)
        weights = np.hstack([self._accessor(attributes["WEIGHTS" + k]) for k in sets])
        blend = np.einsum("vk,vkij->vij", weights / weights.sum(1, keepdims=True), joints[chosen])
        return np.asarray(np.einsum("vij,vj->vi", blend[:, :3, :3], points) + blend[:, :3, 3])

    def _read_accessor(self, number: int) -> NDArray[np.float64]:
        accessor = self._tree["accessors"][number]
        shape, kind = (accessor["count"], _WIDTHS[accessor["type"]]), accessor["componentType"]
        check_count(0, shape[0])
        values = (
            self._values(accessor, shape, kind) if "bufferView" in accessor else np.zeros(shape)
        )
        if sparse := accessor.get("sparse"):
            count, indices = sparse["count"], sparse["indices"]
            rows = self._values(indices, (count, 1), indices["componentType"]).ravel().astype(int)
            values[rows] = self._values(sparse["values"], (count, shape[1]), kind)
        if accessor.get("normalized") and (whole := np.dtype(_TYPES[kind])).kind != "f":
            values = (values / np.iinfo(whole).max).clip(-1)
        return values

    def _values(self, place: dict[str, Any], shape: tuple[int, int], kind: int) -> NDArray[Any]:
        view, size = self._tree["bufferViews"][place["bufferView"]], np.dtype(_TYPES[kind]).itemsize
        data = self._buffer(view["buffer"])[view.get("byteOffset", 0) :][: view["byteLength"]]
        strides = view.get("byteStride") or size * shape[1], size
        values = np.ndarray(shape, _TYPES[kind], data, place.get("byteOffset", 0), strides)
        return values.astype(np.float64)

    def _read_buffer(self, number: int) -> memoryview:
        if (uri := self._tree["buffers"][number].get("uri")) is None:
            return memoryview(self._binary)
        if uri.startswith("data:"):
            return memoryview(b64decode(uri.partition(",")[2]))
        path = (self._folder / unquote(uri)).resolve()
        if not (path.is_relative_to(self._folder.resolve()) and path.is_file()):
            raise VenustasError(
                f"the mesh is in {uri!r:.80}, which is not in this file's folder; "
                "put it there, or export one .glb file"
            )
        check_file(path, MAX_FILE_BYTES, "decimate the mesh")
        return memoryview(path.read_bytes())


def _matrix(node: dict[str, Any]) -> NDArray[Any]:
    from scipy.spatial.transform import Rotation

    matrix = np.eye(4)
    if "rotation" in node:
        matrix[:3, :3] = Rotation.from_quat(np.array(node["rotation"])).as_matrix()
    matrix[:3, :3] *= node.get("scale", 1)
    matrix[:3, 3] = node.get("translation", 0)
    return np.reshape(node["matrix"], (4, 4)).T @ matrix if "matrix" in node else matrix
