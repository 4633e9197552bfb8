#!/usr/bin/env python3
"""Checks that fusion and scheduling leave random loop nests' results bit for bit as they are at -O0."""
import argparse
import os
import subprocess
import sys
from pathlib import Path
from typing import Optional

from nest_programs import generate

# What tenure-opt does to a program before it is run, and the flags of that run.
VARIANTS: dict[str, tuple[list[str], list[str]]] = {
    "default": ([], []),
    "maximal": (["--tenure-fuse=maximal", "--tenure-schedule=vector-bits=512 vector-registers=32 threads=3"],
                ["-O0"]),
    "small-caches": (["--canonicalize", "--cse", "--tenure-fuse", "--canonicalize",
                      "--tenure-schedule=vector-bits=128 l1-bytes=64 l2-bytes=1024"], ["-O0"]),
}
BATCH = 10


def call(command: list[str], text: str) -> str:
    done = subprocess.run(command, input=text, capture_output=True, text=True, timeout=20,
                          env={**os.environ, "TENURE_NUM_THREADS": "3"})
    if done.returncode:
        raise RuntimeError(f"{command[0]} ended with {done.returncode}: {done.stderr[:300]}")
    return done.stdout


def find_fault(tools: Path, seeds: range, variant: str, expected: dict[range, str]) -> Optional[str]:
    passes, flags = VARIANTS[variant]
    program, run = generate(seeds), [str(tools / "tenure"), "run", "-"]
    try:
        if seeds not in expected:
            expected[seeds] = call(run + ["-O0"], program)
        if passes:
            program = call([str(tools / "tenure-opt"), *passes], program)
        return None if call(run + flags, program) == expected[seeds] else "wrong result"
    except (RuntimeError, subprocess.TimeoutExpired) as problem:
        return str(problem)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=Path("build/bin"), help="holds tenure and tenure-opt")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=200, help="the number of kernels")
    parser.add_argument("--variant", choices=VARIANTS, action="append", help="may repeat; default: all")
    parser.add_argument("--print", action="store_true", help="only print the program")
    args = parser.parse_args()
    seeds = range(args.first, args.first + args.count)
    if args.print:
        print(generate(seeds))
        return 0
    failed = set()
    for start in range(0, len(seeds), BATCH):
        batch = seeds[start:start + BATCH]
        expected: dict[range, str] = {}
        for variant in args.variant or VARIANTS:
            whole = find_fault(args.bin, batch, variant, expected)
            faults = {seed: find_fault(args.bin, range(seed, seed + 1), variant, expected)
                      for seed in (batch if whole else [])}
            if whole and not any(faults.values()):
                faults[batch[0]] = f"with the next {len(batch) - 1} seeds: {whole}"
            for seed, fault in faults.items():
                if fault:
                    failed.add(seed)
                    print(f"FAIL seed {seed}, {variant}: {fault}", flush=True)
    print(f"{len(seeds) - len(failed)} passed, {len(failed)} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
