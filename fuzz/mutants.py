#!/usr/bin/env python3
"""Measures the checker: spoils one free in correct output, runs the result, and sees if it is flagged."""
import argparse
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from buffer_programs import Generator
from planning import Failure, Fuzzer, run

RELEASE = re.compile(r"^ *memref\.dealloc ")


def mutate(lines: list[str], choice: random.Random) -> list[str]:
    """Removes, doubles or moves one free. A move may leave invalid IR."""
    at = choice.choice([i for i, line in enumerate(lines) if RELEASE.match(line)])
    rest = lines[:at] + lines[at + 1:]
    kind = choice.choice(["remove", "double", "move", "move"])
    if kind == "remove":
        return rest
    if kind == "double":
        return lines[:at] + [lines[at]] + lines[at:]
    to = max(0, at + choice.choice([-1, -1, 1]) * choice.randint(1, 12))
    return rest[:to] + [lines[at]] + rest[to:]


def get_verdict(tools: Path, program: str) -> Counter[str]:
    """Counts the checker's errors and warnings."""
    done = subprocess.run([tools / "tenure", "check", "-"], input=program, capture_output=True, text=True,
                          timeout=60)
    found = Counter(re.findall(r": (error|warning): ", done.stderr))
    if done.returncode != min(found["error"], 1):
        raise Failure(f"the checker ended with {done.returncode}")
    return found


def try_program(fuzzer: Fuzzer, seed: int, mutants: int, tally: Counter[str]) -> None:
    passes = ["--tenure-dealloc"] + ["--tenure-plan-memory"] * (seed % 2)
    correct, _ = run([fuzzer.tools / "tenure-opt", *passes], Generator(seed).program())
    baseline = get_verdict(fuzzer.tools, correct)
    if baseline["error"]:
        raise Failure("the checker proves an error in correct output")
    tally["correct programs"] += 1
    tally["correct programs with a warning"] += baseline["warning"] > 0
    lines = correct.splitlines()
    if not mutants or not any(map(RELEASE.match, lines)):
        return
    expected, choice = fuzzer.execute(correct, "-O0"), random.Random(seed)
    for _ in range(mutants):
        mutant = "\n".join(mutate(lines, choice))
        try:
            run([fuzzer.tools / "tenure-opt"], mutant)
        except Failure:
            continue
        try:
            got = fuzzer.execute(mutant, "-O0")
            # The runtime's own heap use varies, so with tasks only a large leak shows.
            slack = 16 << 10 if "async." in mutant else 0
            if got.output == expected.output and got.leaked <= expected.leaked + slack:
                continue
        except Failure:
            pass
        found = get_verdict(fuzzer.tools, mutant)
        outcome = ("proved" if found["error"] else
                   "suspected" if found["warning"] > baseline["warning"] else "missed")
        tally[outcome] += 1
        if outcome == "missed":
            print(f"missed a mutant of seed {seed}", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, required=True, help="the folder that holds tenure and tenure-opt")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--mutants", type=int, default=8, help="tries for each program")
    options = parser.parse_args()
    tally: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        fuzzer = Fuzzer(options.bin.resolve(), Path(scratch))
        for seed in range(options.first, options.first + options.count):
            try:
                try_program(fuzzer, seed, options.mutants, tally)
            except Failure as why:
                tally["failed"] += 1
                print(f"FAIL seed {seed}: {why}", flush=True)
    print(", ".join(f"{name}: {count}" for name, count in sorted(tally.items())))
    misbehaving = tally["proved"] + tally["suspected"] + tally["missed"]
    return 1 if tally["failed"] or tally["missed"] > 0.05 * misbehaving else 0


if __name__ == "__main__":
    sys.exit(main())
