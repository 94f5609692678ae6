"""Sheetlight, a laser-line 3D scanner.

    from sheetlight import LineScanner, measure
    cloud = LineScanner("rig.json").scan(frames, positions)
    print(measure("sphere", cloud)["diameter_mm"])

Lengths are in mm and angles in degrees. Results are dicts with the JSON keys of the commands. Long work releases
the GIL and ends on Ctrl-C. Failures raise a sheetlight.Error, and whatever was dropped or guessed is a
SheetlightWarning.
"""

from . import _native, calibrate
from .cloud import Cloud, read
from .errors import DeviceError, Error, FileError, InputError, SheetlightWarning, UsageError
from .line import Line
from .measuring import anchor, inspect, measure
from .preparing import align, clean, merge, mesh
from .scanning import LineScanner

__version__: str = _native.version
__all__ = [
    "Cloud", "DeviceError", "Error", "FileError", "InputError", "Line", "LineScanner", "SheetlightWarning",
    "UsageError", "align", "anchor", "calibrate", "clean", "inspect", "measure", "merge", "mesh", "read",
]
