import json
from pathlib import Path
from typing import Any

import numpy as np
import pytest

from sheetlight import InputError, UsageError, calibrate

BOARD = "chess:9x6:5.5"


def test_calibrates_the_simulators_rig(command: Any, tmp_path: Path) -> None:
    command("simulate", "pictures", "--board", BOARD, "--frames", 8, "-o", tmp_path / "cal")
    pictures, rig = tmp_path / "cal", tmp_path / "rig.json"
    calibrate.camera(pictures / "boards0", BOARD, rig)
    calibrate.laser(pictures / "laser0", BOARD, rig, boards=sorted((pictures / "boards0").iterdir()), sheet="flat")
    calibrate.linear(pictures / "motion", BOARD, rig)
    found, truth = (json.loads(file.read_text()) for file in (rig, pictures / "rig.json"))
    assert found["camera"]["fx"] == pytest.approx(truth["camera"]["fx"], rel=0.005)
    np.testing.assert_allclose(found["lasers"][0]["normal"], truth["lasers"][0]["normal"], atol=0.005)
    np.testing.assert_allclose(found["motion"]["direction"], truth["motion"]["direction"], atol=0.005)

    with pytest.raises(InputError):
        calibrate.camera(sorted((pictures / "boards0").iterdir())[0], BOARD, rig)
    assert json.loads(rig.read_text()) == found


def test_states_a_direction(wall_rig: Path) -> None:
    calibrate.direction(wall_rig, along=(0, 3, 4))
    assert json.loads(wall_rig.read_text())["motion"]["direction"] == pytest.approx([0, 0.6, 0.8])


def test_finds_the_camera_on_a_robot_from_a_ball(wall_rig: Path, tmp_path: Path) -> None:
    radius_mm, mount_mm, ball_mm = 6.0, np.array([40.0, -25.0, 90.0]), np.array([600.0, 100.0, 50.0])
    normal, distance_mm = np.array([0, 0.8, 0.6]), 123.28
    rows, columns = np.mgrid[:120, :200]
    rays = np.stack([(columns - 100) / 1000, (rows - 60) / 1000, np.ones(rows.shape)], axis=-1)
    rays /= np.linalg.norm(rays, axis=-1, keepdims=True)
    random = np.random.default_rng(1)
    pictures, poses = tmp_path / "ball", []
    pictures.mkdir()
    for i in range(14):
        ray = np.array([random.uniform(-0.05, 0.05), random.uniform(-0.03, 0), 1])
        centre = ray * distance_mm / (ray @ normal) - random.uniform(0, 3) * normal
        along = rays @ centre
        inside = radius_mm**2 - centre @ centre + along**2
        off_sheet_mm = (along - np.sqrt(np.abs(inside))) * (rays @ normal) - distance_mm
        levels = np.where(inside > 0, 200 * np.exp(-0.5 * (off_sheet_mm / 0.3)**2), 0)
        (pictures / f"{i:02}.pgm").write_bytes(b"P5 200 120 255\n" + levels.astype(np.uint8).tobytes())
        turn = np.linalg.qr(np.eye(3) + random.uniform(-0.5, 0.5, (3, 3)))[0]
        turn *= np.sign(np.diag(turn))
        poses.append(np.c_[turn, ball_mm - turn @ (mount_mm + centre)].ravel())
    table = tmp_path / "poses.txt"
    np.savetxt(table, poses)

    report = calibrate.hand_eye(pictures, None, table, wall_rig, pose_format="matrix", ball_mm=2 * radius_mm)
    assert report["rms_mm"] < 0.1
    mount = np.array(json.loads(wall_rig.read_text())["motion"]["flange_from_camera"])
    np.testing.assert_allclose(mount[:3] @ [0, 0, 205, 1], mount_mm + [0, 0, 205], atol=0.3)
    with pytest.raises(UsageError):
        calibrate.hand_eye(pictures, BOARD, table, wall_rig, ball_mm=12)
