import json
import os
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest


@pytest.fixture
def command() -> Callable[..., Any]:
    """Runs `sheetlight`, and returns its JSON."""
    def run(*words: object) -> Any:
        done = subprocess.run([os.environ["SHEETLIGHT_PROGRAM"], *map(str, words), "--json"], capture_output=True)
        assert done.returncode in (0, 3), done.stderr
        return json.loads(done.stdout)
    return run


@pytest.fixture
def wall_rig(tmp_path: Path) -> Path:
    """A camera without distortion. A wall at z = 200 mm lies in its sheet at y = 4.1 mm, which is row 80.5."""
    path = tmp_path / "rig.json"
    path.write_text(json.dumps({
        "format": "sheetlight-rig", "version": 1,
        "camera": {"width": 200, "height": 120, "fx": 1000, "fy": 1000, "cx": 100, "cy": 60, "distortion": [0] * 5},
        "lasers": [{"normal": [0, 0.8, 0.6], "distance_mm": 123.28}],
        "motion": {"type": "linear", "direction": [0, 1, 0]}}))
    return path
