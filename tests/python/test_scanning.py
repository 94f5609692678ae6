import os
import signal
import threading
import tracemalloc
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import sheetlight
from sheetlight import LineScanner


def wall(row: float = 80.5) -> Any:
    levels = 10 + 200 * np.exp(-(np.arange(120) - row) ** 2 / 8)
    return np.repeat(levels.round().astype(np.uint8)[:, None], 200, axis=1)


def packed(frame: Any) -> Any:
    """Mono12p: two pixels in three bytes, with the low bits first."""
    pairs = (frame[:, ::2].astype("<u4") << 4 | frame[:, 1::2].astype("<u4") << 16).copy()
    return pairs.view(np.uint8).reshape(120, -1, 4)[..., :3].reshape(120, -1)


@pytest.mark.parametrize("frame, pixel_format", [
    (wall(), None), (np.asfortranarray(wall()), None), (wall().astype(np.uint16) * 256, None),
    (np.dstack([wall(), wall() // 9, wall() // 9]), None), (packed(wall()), "Mono12p")])
def test_frames_become_points_at_their_positions(wall_rig: Path, frame: Any, pixel_format: str | None) -> None:
    positions = np.array([0, 2, 7.5])
    cloud = LineScanner(wall_rig).scan([frame] * 3, positions, pixel_format=pixel_format)
    expected = np.stack([(cloud.columns - 100.0) * 0.2, 4.1 - positions[cloud.frames], np.full(600, 200)], axis=1)
    np.testing.assert_allclose(cloud.points, expected, atol=0.005)
    assert cloud.report["frames"]["processed"] == 3
    assert cloud.facts["complete"]


def test_frames_and_points_are_not_copied(wall_rig: Path) -> None:
    frames = np.stack([wall()] * 200)
    scanner = LineScanner(wall_rig, step=1)
    tracemalloc.start()
    points = scanner.scan(frames).points
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < points.nbytes < frames.nbytes
    assert np.shares_memory(points, scanner.latest.points) and not points.flags.writeable
    del scanner
    assert points[-1, 1] == pytest.approx(4.1 - 199, abs=0.005)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("step_mm", [0.05, 0.2, 0.45, 1])
def test_a_wall_is_flat_to_the_scans_ends_and_draws_no_warning(wall_rig: Path, step_mm: float) -> None:
    np.testing.assert_allclose(LineScanner(wall_rig, step=step_mm).scan([wall()] * 200).points[:, 2], 200, atol=0.01)


def test_a_generator_may_reuse_its_buffer(wall_rig: Path) -> None:
    def camera() -> Iterator[Any]:
        buffer = wall()
        for row in (80.5, 60):
            buffer[:] = wall(row)
            yield buffer

    cloud = LineScanner(wall_rig).scan(camera(), [0, 5])
    np.testing.assert_allclose(cloud.points[[0, -1], 2], [200, 123.28 / 0.6], atol=0.01)


def test_far_points_keep_a_micrometre(wall_rig: Path) -> None:
    near, far = (LineScanner(wall_rig).scan(wall(), position).points for position in (0, 1e8 + 0.123))
    np.testing.assert_allclose(far + [0, 1e8 + 0.123, 0], near, rtol=0, atol=0.001)


def test_mistakes_raise_pythons_errors(wall_rig: Path) -> None:
    with pytest.raises(OSError, match="missing.json"):
        LineScanner(wall_rig.with_name("missing.json"))
    with pytest.raises(TypeError, match="'treshold'.*threshold"):
        LineScanner(wall_rig, treshold=3)
    with pytest.raises(ValueError, match="space_time"):
        LineScanner(wall_rig, space_time="perhaps")
    scanner = LineScanner(wall_rig)
    for frames, positions, cause in [
            ([wall()] * 2, [0], "2 frames"), ([wall()] * 2, [0, np.nan], "position 1"), ([], [], "no frames"),
            ([wall() / 255], [0], "float64"), ([wall()[:50]], [0], "200x50"), ([wall()] * 2, None, "`step`"),
            ([wall(), wall()[1:]], [0, 1], "frame 1"), ([wall() * 0], [0], "no stripe")]:
        with pytest.raises(ValueError, match=cause):
            scanner.scan(frames, positions)
    assert len(scanner.scan(wall())) == 200


def test_ctrl_c_ends_a_scan_and_keeps_its_points(wall_rig: Path) -> None:
    # The interrupt comes from another thread of Python's, which can run only while the scan releases the GIL.
    scanner = LineScanner(wall_rig, step=1, record=wall_rig.with_name("scan.slrec"))
    noise = np.random.default_rng(1).integers(0, 4, (120, 200), np.uint8)

    def interrupt_once_it_runs() -> None:
        while not ended.wait(0.001):
            if any(file.stat().st_size > 500_000 for file in wall_rig.parent.glob("*slrec*")):
                return os.kill(os.getpid(), signal.SIGINT)

    ended = threading.Event()
    threading.Thread(target=interrupt_once_it_runs).start()
    try:
        with pytest.raises(KeyboardInterrupt):
            scanner.scan([wall() + noise] * 100_000)
    finally:
        ended.set()
    assert 0 < scanner.latest.report["frames"]["processed"] < 100_000


def test_a_source_gives_the_commands_points(command: Any, tmp_path: Path) -> None:
    command("scan", "demo", "--frames", 30, "-o", tmp_path / "demo.ply")
    np.testing.assert_array_equal(LineScanner(frames=30).scan("demo").points,
                                  sheetlight.read(tmp_path / "demo.ply").points)
