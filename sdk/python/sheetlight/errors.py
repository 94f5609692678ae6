"""What Sheetlight raises. Each message is one line that names the cause."""

import os
import sys
import warnings


class Error(RuntimeError):
    """Any failure of Sheetlight's."""


class FileError(Error, OSError):
    """A file could not be read or written."""


class InputError(Error, ValueError):
    """A file's content, an array or a setting's value cannot be used."""


class UsageError(Error, ValueError):
    """Settings are missing or contradict each other."""


class DeviceError(Error):
    """A camera, a stage or a GPU failed."""


class SheetlightWarning(UserWarning):
    """Something was dropped, guessed or not seen."""


def _warn(message: str) -> None:
    """Issues a warning in the name of the line that called into the package."""
    level = 1
    while os.path.dirname(sys._getframe(level).f_code.co_filename) == os.path.dirname(__file__):
        level += 1
    warnings.warn(message, SheetlightWarning, stacklevel=level + 1)
