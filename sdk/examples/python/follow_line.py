"""Runs a job, and prints each part as it leaves the sheet. It ends after so many parts, or on Ctrl-C.

    python3 follow_line.py bracket.job 100
"""

import itertools
import sys

from sheetlight import Line

with Line(sys.argv[1]) as line:
    for part in itertools.islice(line, int(sys.argv[2])):
        print(f"Part {part['number']}: {part['verdict']}")
print(line.status["parts"])
