import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import pytest

import sheetlight

ROOT = Path(__file__).parents[2]
PLAN = ROOT / "resources/plans/demo-part.json"


def run_example(name: str, folder: Path, *words: object) -> str:
    return subprocess.check_output([sys.executable, "-B", ROOT / "sdk/examples/python" / name, *map(str, words)],
                                   cwd=folder, text=True)


def test_scan_arrays(command: Any, tmp_path: Path) -> None:
    command("simulate", "pictures", "--scene", "balls", "--frames", 80, "-o", tmp_path / "balls")
    printed = run_example("scan_arrays.py", tmp_path, "balls/rig.json", 0.4, *sorted(tmp_path.glob("balls/laser0/*")))
    assert float(re.findall(r"measures (\S+) mm", printed)[0]) == pytest.approx(25.4, abs=0.05)


def test_inspect_part(tmp_path: Path) -> None:
    assert "The verdict is pass" in run_example("inspect_part.py", tmp_path, PLAN)
    assert "A-0001" in (tmp_path / "part.html").read_text()
    assert len(sheetlight.read(tmp_path / "part.stl").faces) > 100_000


def test_follow_line(command: Any, tmp_path: Path) -> None:
    command("run", "demo", "--plan", PLAN, "--save-job", tmp_path / "demo.job")
    assert run_example("follow_line.py", tmp_path, "demo.job", 5).startswith("Part 1: pass\n{'seen': 1,")


@pytest.mark.parametrize("name", ["follow_line.py", "inspect_part.py", "scan_arrays.py"])
def test_an_example_says_what_it_needs(name: str, tmp_path: Path) -> None:
    with pytest.raises(subprocess.CalledProcessError) as refusal:
        run_example(name, tmp_path)
    assert refusal.value.returncode == 2
