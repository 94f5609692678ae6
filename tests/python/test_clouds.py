import json
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import sheetlight
from sheetlight import Cloud, SheetlightWarning, measure


def ball(centre: tuple[float, float, float], diameter: float) -> Any:
    directions = np.random.default_rng(1).normal(size=(4000, 3))
    return centre + diameter / 2 * directions / np.linalg.norm(directions, axis=1, keepdims=True)


def test_measures_arrays_clouds_and_files_as_the_command_does(command: Any, tmp_path: Path) -> None:
    cloud = Cloud(ball((1, 2, 3), 10))
    cloud.write(tmp_path / "ball.ply")
    printed = command("measure", "sphere", tmp_path / "ball.ply")
    assert printed["diameter_mm"] == pytest.approx(10, abs=1e-4)
    for given in (cloud, cloud.points, cloud.points.tolist(), tmp_path / "ball.ply"):
        found = measure("sphere", given)
        assert found.keys() == printed.keys()
        assert found["diameter_mm"] == pytest.approx(printed["diameter_mm"], abs=1e-6)


def test_a_slice_of_a_clouds_points_is_not_that_cloud() -> None:
    points = Cloud(np.vstack([ball((0, 0, 0), 10)[:1000], ball((30, 0, 0), 16)])).points
    assert measure("sphere", points[:1000])["diameter_mm"] == pytest.approx(10, abs=1e-3)
    ends = [{"type": "sphere", "at_mm": place} for place in points[[0, -1]]]
    assert measure("distance", points, between=ends)["distance_mm"] == pytest.approx(30, abs=1e-3)


def test_unmeasured_points_are_left_out_with_a_warning() -> None:
    points = ball((40, 40, 40), 10)
    points[:7] = np.nan
    with pytest.warns(SheetlightWarning, match="7 of its 4000") as caught:
        assert len(Cloud(points)) == 3993
    assert caught[0].filename == __file__


def test_bad_input_is_named() -> None:
    points = ball((0, 0, 0), 10)
    for action, cause in [
            (lambda: Cloud(points.T), "N x 3"), (lambda: Cloud(points, [[0, 1, 4000]]), "4000"),
            (lambda: measure("banana", points), "sphere"), (lambda: measure("sphere", points, near=1), "at_mm"),
            (lambda: measure("sphere", points[:0]), "no points"), (lambda: measure("sphere", points[:2]), "no sphere")]:
        with pytest.raises(sheetlight.InputError, match=cause):
            action()


def test_cleans_aligns_merges_and_meshes() -> None:
    x, y = np.meshgrid(np.arange(-15, 15, 0.3), np.arange(-10, 10, 0.3))
    hills = np.dstack([x, y, 4 * np.exp(-((x - 5) ** 2 + y ** 2) / 20) + np.sin(y / 2 + x / 5)]).reshape(-1, 3)
    clean = sheetlight.clean(np.vstack([hills, [[0, 0, 30]]]))
    assert clean.points[:, 2].max() < 6 and clean.report["removed"]["outliers"] > 0
    assert clean.normals.shape == clean.points.shape

    moved = sheetlight.align(hills + [0.4, -0.3, 0.2], hills, initial=np.eye(4))
    np.testing.assert_allclose(np.array(moved.report["fixed_from_moving"])[:3, 3], [-0.4, 0.3, -0.2], atol=0.01)
    assert len(sheetlight.merge(moved, hills)) == 2 * len(hills)

    solid = sheetlight.mesh(ball((0, 0, 0), 10), watertight=True, resolution=0.5)
    assert solid.report["volume_mm3"] == pytest.approx(np.pi * 1000 / 6, rel=0.03)
    assert solid.faces.max() == len(solid) - 1


def test_inspects_and_keeps_records(tmp_path: Path) -> None:
    plan = tmp_path / "plan.json"
    entry = {"name": "Ball", "type": "sphere", "checks": [{"nominal": 10, "tolerance": 0.1}]}
    plan.write_text(json.dumps({"format": "sheetlight-plan", "version": 1, "measurements": [entry]}))
    results = [sheetlight.inspect(ball((0, 0, 0), size), plan, csv=tmp_path / "log.csv", serial=f"B{size}")
               for size in (10, 11)]
    assert [result["verdict"] for result in results] == ["pass", "fail"]
    assert ",B11,,fail," in (tmp_path / "log.csv").read_text()
