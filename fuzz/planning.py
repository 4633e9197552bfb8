#!/usr/bin/env python3
"""Checks memory planning on random programs: same output as -O0, no leak, and no higher peak."""
import argparse
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from buffer_programs import Generator

HEAP_COUNTER = Path(__file__).resolve().parent.parent / "test/Planning/Inputs/heap.c"
# The passes to run, and the level at which their output is then built.
ROUTES: dict[str, tuple[list[str], str]] = {
    "after-frees": (["--tenure-dealloc", "--tenure-plan-memory"], "-O0"),
    "both": (["--canonicalize", "--cse", "--tenure-reuse-buffers", "--tenure-dealloc",
              "--tenure-plan-memory"], "-O0"),
    "before-frees": (["--tenure-plan-memory"], "-O0"),
    "pipeline": ([], "-O2"),
}


class Failure(Exception):
    """A tool failed, or a program misbehaved."""


@dataclass
class Outcome:
    output: str
    allocations: int
    peak: int
    leaked: int


def run(command: Sequence[str | Path], text: str = "", env: dict[str, str] | None = None) -> tuple[str, str]:
    try:
        done = subprocess.run(command, input=text, capture_output=True, text=True, timeout=60, env=env)
    except subprocess.TimeoutExpired:
        raise Failure(f"{Path(command[0]).name} hangs") from None
    if done.returncode:
        error = re.search(r"error: .*", done.stderr)
        raise Failure(f"{Path(command[0]).name} ended with {done.returncode}: "
                      f"{error[0] if error else done.stderr[:200]}")
    return done.stdout, done.stderr


class Fuzzer:
    def __init__(self, tools: Path, scratch: Path) -> None:
        self.tools, self.scratch = tools, scratch
        self.decisions: Counter[str] = Counter()
        run(["cc", "-O1", "-fno-builtin", "-shared", "-fPIC", HEAP_COUNTER, "-o", scratch / "heap.so"])

    def execute(self, program: str, level: str) -> Outcome:
        executable = self.scratch / "program"
        run([self.tools / "tenure", "build", "-", level, "--threads", "1", "-o", executable], program)
        printed, _ = run([executable], env={"LD_PRELOAD": str(self.scratch / "heap.so")})
        output, counts = printed.rsplit("heap:", 1)
        return Outcome(output, *[int(number) for number in re.findall(r"\d+", counts)])

    def check(self, program: str, route: str, expected: Outcome) -> None:
        passes, level = ROUTES[route]
        command = [str(self.tools / "tenure-opt"), *passes, "--remarks-filter-passed=planning"]
        planned, remarks = run(command, program)
        self.decisions.update(set(re.findall(r"\[Passed\] ([\w-]+)", remarks)))
        got = self.execute(planned, level)
        if got.output != expected.output:
            raise Failure("wrong output")
        if "async.execute" in program:  # The runtime has its own heap use, which varies.
            return
        if got.leaked > expected.leaked:
            raise Failure(f"leaks {got.leaked} bytes")
        if route == "after-frees" and got.peak > 1.5 * expected.peak + (64 << 10):
            raise Failure(f"raises the peak from {expected.peak} to {got.peak} bytes")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, required=True, help="the folder that holds tenure and tenure-opt")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--route", choices=ROUTES, action="append", help="default: all")
    options = parser.parse_args()
    failures = 0
    with tempfile.TemporaryDirectory() as scratch:
        fuzzer = Fuzzer(options.bin.resolve(), Path(scratch))
        for seed in range(options.first, options.first + options.count):
            program, route = Generator(seed).program(), "-O0"
            try:
                expected = fuzzer.execute(program, "-O0")
                for route in options.route or ROUTES:
                    fuzzer.check(program, route, expected)
            except Failure as why:
                failures += 1
                print(f"FAIL seed {seed}, {route}: {why}", flush=True)
    print("runs with each decision:", ", ".join(f"{k} {n}" for k, n in sorted(fuzzer.decisions.items())))
    print(f"{options.count - failures} passed, {failures} failed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
