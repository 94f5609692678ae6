"""The steps of `sheetlight calibrate`.

Each reads the rig file `rig`, writes it with one part replaced to `output` (by default over `rig`), and returns
the command's JSON keys. `pictures` is a folder, a file or a list of them, and `board` is written as for the
commands, such as "chess:9x6:20". Pictures that cannot be solved raise InputError, and leave the file as it was.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypeAlias

from . import _native
from ._plain import FilePath, Report
from .errors import UsageError

Pictures: TypeAlias = FilePath | Iterable[FilePath]


def _paths(pictures: Pictures) -> list[FilePath]:
    return [pictures] if isinstance(pictures, (str, os.PathLike)) else list(pictures)


def camera(pictures: Pictures, board: str, output: FilePath, *, rig: FilePath | None = None,
           lens: Literal["auto", "pinhole", "tilted", "fisheye"] = "auto") -> Report:
    """Finds the focal length and the lens's distortion. The other parts of a rig are kept, marked as stale."""
    return _native.calibrate_camera(_paths(pictures), board, {"lens": lens}, rig, output)


def laser(pictures: Pictures, board: str, rig: FilePath, output: FilePath | None = None, *, boards: Pictures = (),
          laser: int = 0, sheet: Literal["auto", "flat", "curved"] = "auto") -> Report:
    """Finds a laser's sheet from its stripe on the board. `boards` shows the same poses with the lights on."""
    return _native.calibrate_laser(_paths(pictures), board, _paths(boards), laser, {"sheet": sheet}, rig,
                                   output or rig)


def turntable(pictures: Pictures, board: str | None, rig: FilePath, output: FilePath | None = None, *,
              markers_mm: float | None = None, step: float | None = None, origin_height_mm: float | None = None,
              flip_axis: bool = False) -> Report:
    """Finds the axis and the step from a board that rides on the table, or from ArUco markers of that side."""
    target = board if markers_mm is None else float(markers_mm)
    if target is None or (board is not None and markers_mm is not None):
        raise UsageError("give either a board or markers_mm")
    return _native.calibrate_motion(True, _paths(pictures), target, step, origin_height_mm, flip_axis, rig,
                                    output or rig)


def linear(pictures: Pictures, board: str, rig: FilePath, output: FilePath | None = None, *,
           step: float | None = None, origin_height_mm: float | None = None, flip_axis: bool = False) -> Report:
    """Finds a slide's direction and step from a board that rides on it."""
    return _native.calibrate_motion(False, _paths(pictures), board, step, origin_height_mm, flip_axis, rig,
                                    output or rig)


def direction(rig: FilePath, output: FilePath | None = None, *, along: Sequence[float] | None = None) -> Report:
    """States a slide's direction in the camera's frame; by default it is square to the sheet."""
    return _native.state_direction(along, rig, output or rig)


def heights(blocks: Mapping[float, FilePath], output: FilePath, *, rig: FilePath | None = None,
            mm_per_px: float | None = None, **stripe: Any) -> Report:
    """Finds the sheet and the table from pictures of blocks by their heights in mm, with a rig or a scale."""
    if rig is None and mm_per_px is None:
        raise UsageError("give a rig with a calibrated camera, or mm_per_px")
    return _native.calibrate_heights(list(blocks.items()), mm_per_px, stripe, rig, output)


def hand_eye(pictures: Pictures, board: str | None, poses: FilePath, rig: FilePath, output: FilePath | None = None, *,
             pose_format: str | None = None, ball_mm: float | None = None, laser: int = 0, **stripe: Any) -> Report:
    """Finds where the camera sits on a robot's flange. `poses` has a row for each picture.

    The pictures show a standing board, or else the stripe of `laser` on a standing ball of diameter `ball_mm`.
    """
    target = board if ball_mm is None else float(ball_mm)
    if target is None or (board is not None and ball_mm is not None):
        raise UsageError("give either a board or ball_mm")
    if ball_mm is not None and not ball_mm > 0:
        raise UsageError("ball_mm must be above 0")
    return _native.calibrate_hand_eye(_paths(pictures), target, poses, laser, {"pose_format": pose_format}, stripe,
                                      rig, output or rig)


def refine(rig: FilePath, output: FilePath | None = None) -> Report:
    """Refines everything together from the stored observations, as `sheetlight calibrate all` does."""
    return _native.calibrate_all(rig, output or rig)
