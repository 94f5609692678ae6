import json
from pathlib import Path
from typing import Any

import numpy as np
import pytest

from sheetlight import InputError, calibrate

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
