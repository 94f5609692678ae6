"""Cleaning, aligning, merging and meshing. Each takes a Cloud, an N x 3 array or a file, and returns a new Cloud."""

from typing import Any

from numpy.typing import ArrayLike

from . import _native
from .cloud import Cloud, CloudLike, _as_native


def clean(cloud: CloudLike, **settings: Any) -> Cloud:
    """Removes strays and adds normals. Settings such as `remove_table=True` or `voxel=0.2` do more.

    The report counts what was "removed".
    """
    return Cloud._of(*_native.clean(_as_native(cloud), settings))


def align(moving: CloudLike, fixed: CloudLike, *, initial: ArrayLike | None = None, **settings: Any) -> Cloud:
    """Lays `moving` on `fixed` from any pose, or only refines the 4 x 4 pose `initial`.

    The report has "fixed_from_moving", "rms_mm" and "overlap".
    """
    return Cloud._of(*_native.align(_as_native(moving), _as_native(fixed), initial, settings))


def merge(first: CloudLike, *others: CloudLike) -> Cloud:
    """Joins clouds as they lie."""
    return Cloud._of(*_native.merge(_as_native(first), [_as_native(other) for other in others]))


def mesh(cloud: CloudLike, **settings: Any) -> Cloud:
    """Meshes a scan on its grid, or as a solid with `watertight=True`.

    The report has "watertight", "area_mm2" and, for a solid, "volume_mm3".
    """
    return Cloud._of(*_native.mesh(_as_native(cloud), settings))
