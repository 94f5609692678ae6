"""Measuring and inspecting. Each takes a Cloud, an N x 3 array or a file."""

from typing import Any

from . import _native
from ._plain import FilePath, Report
from .cloud import CloudLike, _as_native


def measure(kind: str, cloud: CloudLike, **entry: Any) -> Report:
    """Measures as `sheetlight measure KIND` does, and returns its JSON keys.

    The keywords are those of a plan's entry, such as `at_mm=(10, 0, 5)`, `box_mm` or `fit="minimum-zone"`. A
    distance or an angle takes `between=[{"type": "hole", "at_mm": ...}, ...]`. A shape that is not there raises
    InputError.
    """
    return _native.measure(_as_native(cloud), {**entry, "type": kind})


def inspect(cloud: CloudLike, plan: FilePath, *, rig: FilePath | None = None, report: FilePath | None = None,
            csv: FilePath | None = None, serial: str = "", operator: str = "") -> Report:
    """Judges a scan as `sheetlight inspect` does, and returns its JSON keys.

    "verdict" is "pass", "fail" or "invalid"; a bad part raises nothing. `report` is a file to write, and `csv` a
    log to add to.
    """
    return _native.inspect(_as_native(cloud), plan, rig, report, csv, serial, operator)


def anchor(cloud: CloudLike, plan: FilePath, output: FilePath, *, keep_base: bool = False) -> None:
    """Writes the plan anchored to this scan of a good part, so that other parts may lie differently."""
    _native.anchor(_as_native(cloud), plan, output, keep_base)
