"""Point clouds and meshes."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._plain import FilePath, Report
from .errors import InputError


def _rows_of_three(array: NDArray[Any], name: str) -> NDArray[Any]:
    if array.ndim < 2 or array.shape[-1] != 3:
        raise InputError(f"{name} must be N x 3, but the array's shape is {array.shape}")
    return array


class Cloud:
    """Points in mm with their attributes, and a mesh when it has faces.

    A cloud never changes. Its arrays are read-only views of its own memory, and stay valid when it is gone. An
    attribute that it lacks is an empty array. `report` holds what the step that made it had to say.
    """

    _held: _native.Cloud
    report: Report

    def __init__(self, points: ArrayLike, faces: ArrayLike | None = None, *, up: Sequence[float] | None = None,
                 **settings: Any) -> None:
        """Copies N x 3 points, and M x 3 indices of faces.

        `up` points toward the side from which they were seen. Points that are not finite, or that hold a usual
        marker for "not measured", are left out with a warning; `invalid="none"` keeps the markers.
        """
        places = np.asarray(points)
        places = np.require(places, np.float32 if places.dtype == np.float32 else np.float64, ["C", "A"])
        corners = np.empty((0, 3), np.int64) if faces is None else np.require(faces, np.int64, ["C", "A"])
        self._held = _native.from_arrays(_rows_of_three(places, "points"), _rows_of_three(corners, "faces"), up,
                                         settings)
        self.report = {}

    @classmethod
    def _of(cls, native: _native.Cloud, report: Report | None = None) -> Cloud:
        cloud = cls.__new__(cls)
        cloud._held, cloud.report = native, report or {}
        return cloud

    def _array(self, name: str) -> NDArray[Any]:
        return np.asarray(self._held.attribute(name))

    def __len__(self) -> int:
        return len(self.local_points)

    def __repr__(self) -> str:
        return f"<sheetlight.Cloud of {len(self)} points and {len(self.faces)} faces>"

    @property
    def points(self) -> NDArray[np.floating[Any]]:
        """N x 3: a view in float32, or a new array in float64 for a cloud that lies more than 8 m from zero."""
        return self.local_points + self.origin if self.origin.any() else self.local_points

    @property
    def local_points(self) -> NDArray[np.float32]:
        """N x 3, relative to `origin`."""
        return self._array("points")

    @property
    def origin(self) -> NDArray[np.float64]:
        """Zero, unless the cloud lies so far from it that float32 would lose a micrometre."""
        return np.array(self._held.origin_mm(), np.float64)

    @property
    def normals(self) -> NDArray[np.float32]:
        """N x 3 unit vectors."""
        return self._array("normals")

    @property
    def colours(self) -> NDArray[np.uint8]:
        """N x 3: red, green and blue."""
        return self._array("colours")

    @property
    def intensity(self) -> NDArray[np.float32]:
        """The stripe's height above the ambient light, in the picture's own levels."""
        return self._array("intensity")

    @property
    def confidence(self) -> NDArray[np.float32]:
        """From 0 to 1."""
        return self._array("confidence")

    @property
    def deviation(self) -> NDArray[np.float32]:
        """Each point's signed distance from the reference that it was compared with."""
        return self._array("deviation")

    @property
    def frames(self) -> NDArray[np.uint64]:
        """The frame in which each point was seen."""
        return self._array("frames")

    @property
    def columns(self) -> NDArray[np.uint16]:
        """The picture's column in which each point was seen, or its row for a stripe that runs down it."""
        return self._array("columns")

    @property
    def faces(self) -> NDArray[np.uint32]:
        """M x 3 indices of points, counter-clockwise seen from outside."""
        return self._array("faces")

    @property
    def facts(self) -> Report:
        """What was known when it was scanned: its frame, up, table, rig and whether the scan was whole."""
        return self._held.facts()

    def write(self, path: FilePath, *, ascii: bool = False) -> None:
        """Writes the format that the name's ending stands for: PLY, PCD, XYZ, CSV, STL or OBJ."""
        self._held.write(path, ascii)


CloudLike: TypeAlias = Cloud | FilePath | ArrayLike


def read(path: FilePath, **settings: Any) -> Cloud:
    """Reads any cloud, mesh or height map that the commands read, or a project's scan as "part.sheetlight#Top".

    The settings are `columns`, `decimal`, `grid_mm`, `z_scale` and `invalid`.
    """
    return Cloud._of(_native.read(path, settings))


def _owner_of(array: NDArray[Any]) -> Cloud | None:
    """The cloud whose `points` the array is, if any."""
    if not (isinstance(array.base, memoryview) and isinstance(array.base.obj, _native.Attribute)):
        return None
    owner = Cloud._of(array.base.obj.owner)
    return owner if array.__array_interface__ == owner.points.__array_interface__ else None


def _as_native(cloud: CloudLike) -> _native.Cloud:
    """A cloud's own `points` stand for that cloud, which saves a copy and keeps its facts."""
    if isinstance(cloud, Cloud):
        return cloud._held
    if isinstance(cloud, (str, os.PathLike)):
        return read(cloud)._held
    points = np.asarray(cloud)
    return (_owner_of(points) or Cloud(points))._held
