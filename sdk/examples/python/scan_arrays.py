"""Scans frames that are held in NumPy, and measures the ball in them.

    sheetlight simulate pictures --scene balls -o balls
    python3 scan_arrays.py balls/rig.json 0.1 balls/laser0/*.png
"""

import sys

import numpy as np
from PIL import Image

from sheetlight import LineScanner, measure

rig, step_mm, *files = sys.argv[1:]
# Any camera's SDK would do in place of the files.
frames = [np.asarray(Image.open(file)) for file in files]

cloud = LineScanner(rig).scan(frames, float(step_mm) * np.arange(len(frames)))
print(f"{len(cloud)} points, up to z = {cloud.points[:, 2].max():.2f} mm")
print(f"The ball measures {measure('sphere', cloud)['diameter_mm']:.3f} mm")
