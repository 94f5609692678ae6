"""A PLC made of pymodbus, which shares no code with the line's server.

    plc_client.py PORT PARTS SECONDS

It starts the line at 127.0.0.1, takes verdicts until it has PARTS of them or SECONDS have passed, stops the
line, takes what is left, and prints all that it read as JSON.
"""

import json
import sys
import time

from pymodbus.client import ModbusTcpClient

CHECKS = 2
NOT_MEASURED = 0x80000000
POLL_S = 0.02


def read(plc: ModbusTcpClient, first: int, count: int = 1) -> list[int]:
    return list(plc.read_holding_registers(first, count=count).registers)


def number(words: list[int]) -> int:
    return int.from_bytes(b"".join(word.to_bytes(2, "big") for word in words), "big")


def take_waiting(plc: ModbusTcpClient, parts: list[dict[str, object]]) -> None:
    while read(plc, 977)[0] > 0:
        plc.write_register(976, 1)
        words = list(plc.read_input_registers(996, count=4 + 3 * CHECKS).registers)
        values = [number(words[4 + 3 * i:6 + 3 * i]) for i in range(CHECKS)]
        parts.append({
            "number": number(words[:4]),
            "verdict": read(plc, 302)[0],
            "values": [None if value == NOT_MEASURED else value / 1000 for value in values],
            "within": words[6::3],
        })


def main() -> None:
    port, wanted, deadline = int(sys.argv[1]), int(sys.argv[2]), time.monotonic() + float(sys.argv[3])
    plc = ModbusTcpClient("127.0.0.1", port=port, timeout=30)
    plc.connect()
    state_before = read(plc, 300)[0]
    plc.write_register(0, 1)
    parts: list[dict[str, object]] = []
    while len(parts) < wanted and time.monotonic() < deadline:
        time.sleep(POLL_S)
        take_waiting(plc, parts)
    plc.write_registers(0, [0])
    time.sleep(10 * POLL_S)
    take_waiting(plc, parts)
    json.dump({"state_before": state_before, "state_after": read(plc, 300)[0], "overflow": read(plc, 978)[0],
               "seen": number(read(plc, 310, 2)), "parts": parts}, sys.stdout)


if __name__ == "__main__":
    main()
