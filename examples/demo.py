#!/usr/bin/env python3
"""Runs edges.mlir as written and optimised, and shows what Tenure did. The argument is the tenure tool."""
import json
import re
import subprocess
import sys
from pathlib import Path

PROGRAM = Path(__file__).with_name("edges.mlir")


def tenure(command: str, *flags: str) -> subprocess.CompletedProcess[str]:
    done = subprocess.run([sys.argv[1], command, PROGRAM, *flags], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return done


def measure(level: str) -> tuple[str, dict[str, float]]:
    """What the program prints, and the figures of --benchmark."""
    done = tenure("run", "--benchmark", level)
    figures = re.findall(r"^([a-z ]+): ([\d.]+)", done.stderr, re.M)
    return done.stdout, {name: float(value) for name, value in figures}


def main() -> None:
    print(f"examples/{PROGRAM.name}: the edges of eight 1080p frames, found in async tasks\n")
    picture, fast = measure("-O2")
    print(picture)

    print("Loops fused:")
    for decision in json.loads(tenure("explain", "--json").stdout)["decisions"]:
        if decision["stage"] == "fusion" and decision["done"]:
            print(f"  line {', '.join(map(str, decision['lines']))}: {decision['message']}")

    expected, slow = measure("-O0")
    if picture != expected:
        sys.exit("the optimised program drew another picture")
    print(f"\n{'':16}{'unoptimised':>12}{'optimised':>12}")
    for name, unit, scale in (("time", "ms", 1), ("peak heap", "MiB", 2**20)):
        print(f"{name + ', ' + unit:16}{slow[name] / scale:12.1f}{fast[name] / scale:12.1f}"
              f"{slow[name] / fast[name]:8.1f}x")
    print(f"{'allocations':16}{slow['allocations']:12.0f}{fast['allocations']:12.0f}")
    print(f"\nThe whole story: build/bin/tenure explain examples/{PROGRAM.name} --html edges.html")


if __name__ == "__main__":
    main()
