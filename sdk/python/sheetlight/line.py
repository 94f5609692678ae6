"""A gauge that runs by itself."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from . import _native
from ._plain import FilePath, Report


class Line:
    """Runs a job as `sheetlight run --job` does. Iterating gives each part's result, in order.

        with Line("bracket.job") as line:
            for part in line:
                print(part["serial"], part["verdict"])

    `with` starts the line, and closes it afterwards. A slow loop never holds the line up. The loop ends when the
    line has stopped and every result was given. It waits through a fault that may pass, such as a lost camera,
    and raises any other.
    """

    def __init__(self, job: FilePath, *, results: FilePath | None = None, csv: FilePath | None = None,
                 operator: str = "", backend: Literal["auto", "cpu", "cuda"] = "auto") -> None:
        """`results` is the history, by default the one beside the job, and `csv` a log to add to."""
        self._held = _native.Line(job, results, csv, operator, backend)

    def __enter__(self) -> Line:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __iter__(self) -> Iterator[Report]:
        while self._held.more_can_come():
            if (part := self._held.next_part()) is not None:
                yield part

    @property
    def status(self) -> Report:
        """The "state", any "fault", the "job", and "parts" with those seen, passed, failed and invalid."""
        return self._held.status()

    def start(self) -> None:
        """Begins to scan and to judge."""
        self._held.start()

    def stop(self) -> None:
        """A part that is under the sheet is invalid. Results may still follow."""
        self._held.stop()

    def give_serial(self, serial: str) -> None:
        """Names the next part that has no serial yet, in place of the job's counter."""
        self._held.give_serial(serial)

    def close(self) -> None:
        """Stops for good, once the last verdicts are stored."""
        self._held.stop()
        self._held.finish()
