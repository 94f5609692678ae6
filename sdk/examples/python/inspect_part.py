"""Scans the demo part, judges it by a plan, and leaves a report and a mesh in the present folder.

    python3 inspect_part.py /usr/share/sheetlight/plans/demo-part.json
"""

import argparse

import sheetlight

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("plan")
arguments = parser.parse_args()

cloud = sheetlight.LineScanner().scan("demo")
result = sheetlight.inspect(cloud, arguments.plan, report="part.html", serial="A-0001")
for measurement in result["measurements"]:
    for check in measurement["checks"]:
        print(f"{measurement['name']:<16} {check['quantity']:<14} {check['value']}  {check['verdict']}")
print("The verdict is", result["verdict"])

sheetlight.mesh(sheetlight.clean(cloud, remove_table=True)).write("part.stl")
