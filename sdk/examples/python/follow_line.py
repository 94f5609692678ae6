"""Runs a job, and prints each part as it leaves the sheet. It ends after so many parts, or on Ctrl-C.

    python3 follow_line.py bracket.job 100
"""

import argparse
import itertools

from sheetlight import Line

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("job")
parser.add_argument("parts", type=int, nargs="?")
arguments = parser.parse_args()

with Line(arguments.job) as line:
    for part in itertools.islice(line, arguments.parts):
        print(f"Part {part['number']}: {part['verdict']}")
print(line.status["parts"])
