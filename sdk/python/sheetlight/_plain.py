"""The plain values that pass between Python and the native module."""

import json
import os
from typing import Any, TypeAlias

import numpy as np

FilePath: TypeAlias = str | os.PathLike[str]
Report: TypeAlias = dict[str, Any]


def _plain(value: object) -> object:
    if isinstance(value, (np.ndarray, np.generic)):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise TypeError(f"a {type(value).__name__} cannot be a setting's value")


def dumps(value: object) -> str:
    """Settings as JSON. They may hold NumPy's arrays and numbers, and paths."""
    return json.dumps(value, default=_plain, allow_nan=False)
