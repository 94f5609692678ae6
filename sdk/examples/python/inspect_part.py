"""Scans the demo part, judges it by a plan, and leaves a report and a mesh in the present folder.

    python3 inspect_part.py /usr/share/sheetlight/plans/demo-part.json
"""

import sys

import sheetlight

cloud = sheetlight.LineScanner().scan("demo")
result = sheetlight.inspect(cloud, sys.argv[1], report="part.html", serial="A-0001")
for measurement in result["measurements"]:
    for check in measurement["checks"]:
        print(f"{measurement['name']:<16} {check['quantity']:<14} {check['value']}  {check['verdict']}")
print("The verdict is", result["verdict"])

sheetlight.mesh(sheetlight.clean(cloud, remove_table=True)).write("part.stl")
