"""From pictures of the stripe to a cloud."""

import os
from collections.abc import Iterable, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._plain import FilePath, Report
from .cloud import Cloud
from .errors import InputError, UsageError

_WIDE_FORMATS = ("Mono10", "Mono12", "Mono16")
_COLOUR_FORMATS = ("RGB8", "BGR8")


def _listed(frames: Iterable[ArrayLike]) -> list[NDArray[Any]]:
    if isinstance(frames, np.ndarray):
        one_picture = frames.ndim < 3 or (frames.ndim == 3 and frames.shape[2] == 3)
        frames = [frames] if one_picture else list(frames)
    if isinstance(frames, Sequence):
        return [np.require(frame, requirements=["C", "A"]) for frame in frames]
    # A generator may fill the same buffer again and again.
    return [np.array(frame, order="C") for frame in frames]


def _format_of(frames: Sequence[NDArray[Any]], named: str | None) -> str:
    if not frames:
        raise InputError("there are no frames")
    first = frames[0]
    for index, frame in enumerate(frames):
        if (frame.shape, frame.dtype) != (first.shape, first.dtype):
            raise InputError(f"frame {index} is {frame.shape} of {frame.dtype}, but frame 0 is {first.shape} of "
                             f"{first.dtype}")
    name = named or ("RGB8" if first.ndim == 3 else "Mono16" if first.dtype == np.uint16 else "Mono8")
    dtype = np.dtype(np.uint16 if name in _WIDE_FORMATS else np.uint8)
    channels = (3,) if name in _COLOUR_FORMATS else ()
    if first.dtype != dtype or first.ndim < 2 or first.shape[2:] != channels:
        raise InputError(f"a frame of {name} is rows x columns{' x 3' if channels else ''} of {dtype}, but these are "
                         f"{first.shape} of {first.dtype}; convert them, or give pixel_format")
    return name


def _positions_for(count: int, positions: ArrayLike | None) -> list[float]:
    if positions is None:
        return []
    travel = np.atleast_1d(np.asarray(positions, np.float64))
    if travel.shape != (count,):
        raise InputError(f"there are {count} frames, but the positions' shape is {travel.shape}")
    if not np.isfinite(travel).all():
        raise InputError(f"position {np.isfinite(travel).argmin()} is not finite")
    return [float(position) for position in travel]


class LineScanner:
    """Scans NumPy frames, or any source of `sheetlight scan`, with a calibrated rig.

    The settings have the keys of a scan's settings file, such as `step=0.1`, `space_time="off"` or `frames=500`.
    Without a rig, the demo and a recording use their own. Use one scanner on one thread at a time.

    `latest` is the last scan's cloud. It also holds the points that came before a failure or Ctrl-C.
    """

    latest: Cloud | None

    def __init__(self, rig: FilePath | None = None, *, backend: Literal["auto", "cpu", "cuda"] = "auto",
                 **settings: Any) -> None:
        self._request = _native.ScanRequest(rig, backend, settings)
        self.latest = None

    def scan(self, frames: Iterable[ArrayLike] | FilePath, positions: ArrayLike | None = None, *,
             pixel_format: str | None = None) -> Cloud:
        """Returns the cloud, whose report counts the frames that were lost.

        `frames` is one picture, an array or a list of pictures, or the name of a source: "demo", a folder, a
        video, a recording or a camera. Pictures are uint8 or uint16, grey or RGB, unless `pixel_format` names
        another of GenICam's, such as "BGR8", "BayerRG8" or "Mono12p". Contiguous pictures are read in place, so
        leave them unchanged during the call.

        `positions` gives each picture's travel in mm, or in degrees on a turntable. Without it, the settings or
        the rig must give a step.
        """
        self.latest = None
        kept: list[Cloud] = []

        def keep(native: _native.Cloud, report: Report) -> None:
            self.latest = Cloud._of(native, report)
            kept.append(self.latest)

        if isinstance(frames, (str, os.PathLike)):
            if positions is not None or pixel_format is not None:
                raise UsageError("positions and pixel_format are for arrays; give a source its step as a setting")
            self._request.scan_source(frames, keep)
        else:
            pictures = _listed(frames)
            self._request.scan_arrays(pictures, _format_of(pictures, pixel_format),
                                      _positions_for(len(pictures), positions), keep)
        return kept[0]
