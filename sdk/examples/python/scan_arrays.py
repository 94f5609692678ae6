"""Scans frames that are held in NumPy, and measures the ball in them.

    sheetlight simulate pictures --scene balls -o balls
    python3 scan_arrays.py balls/rig.json 0.1 balls/laser0/*.png
"""

import argparse

import numpy as np
from PIL import Image

from sheetlight import LineScanner, measure

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("rig")
parser.add_argument("step_mm", type=float)
parser.add_argument("files", nargs="+")
arguments = parser.parse_args()

# Any camera's SDK would do in place of the files.
frames = [np.asarray(Image.open(file)) for file in arguments.files]

cloud = LineScanner(arguments.rig).scan(frames, arguments.step_mm * np.arange(len(frames)))
print(f"{len(cloud)} points, up to z = {cloud.points[:, 2].max():.2f} mm")
print(f"The ball measures {measure('sphere', cloud)['diameter_mm']:.3f} mm")
