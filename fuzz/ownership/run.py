#!/usr/bin/env python3
"""Checks --tenure-dealloc on random programs.

Each must print what it would print with nothing freed, and leave no buffer behind. Its
deallocated form must not change under a second --tenure-dealloc.
"""
import argparse
import collections
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Optional

from generate import Program, generate

COUNTER = Path(__file__).resolve().parents[2] / "test/Ownership/Inputs/buffers.c"
# What shows in deallocated IR that a mechanism was used.
MECHANISMS = {"flags": r"scf\.if \S+ \{\s+(%base.*\s+)?memref\.dealloc",
              "comparisons": r"llvm\.ptrtoint|arith\.cmpi eq, %intptr",
              "cells": r"memref<i1>", "holds": r"tenure\.hold of"}


class Fault(Exception):
    """The message says what went wrong."""


def call(command: list[str], text: str = "", env: Optional[dict[str, str]] = None,
         statuses: tuple[int, ...] = (0,)) -> "subprocess.CompletedProcess[str]":
    try:
        done = subprocess.run(command, input=text, capture_output=True, text=True, env=env,
                              timeout=30, check=False)
    except subprocess.TimeoutExpired:
        raise Fault(f"{Path(command[0]).name} hangs") from None
    if done.returncode not in statuses:
        raise Fault(f"{Path(command[0]).name} ends with {done.returncode}: {done.stderr[:300]}")
    return done


def deallocate(program: Program, tools: Path) -> str:
    command = [str(tools / "tenure-opt"), "--tenure-dealloc"]
    once = call(command, program.text)
    if once.stderr:
        raise Fault(once.stderr[:300])
    if call(command, once.stdout).stdout != once.stdout:
        raise Fault("a second --tenure-dealloc changes the program")
    return once.stdout


def execute(program: Program, text: str, level: int, tools: Path, scratch: Path) -> None:
    executable = str(scratch / "program")
    call([str(tools / "tenure"), "build", "-", f"-O{level}", "-o", executable], text)
    env = {**os.environ, "LD_PRELOAD": str(scratch / "counter.so")}
    # A failure that nobody has looked at makes the exit status 1.
    done = call([executable], env=env, statuses=(0, 1) if program.has_failure else (0,))
    *lines, heap = done.stdout.splitlines() or [""]
    if sorted(lines) != sorted(map(str, program.output)):
        raise Fault("wrong output")
    if not heap.endswith(" live=0"):
        raise Fault(heap)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, required=True, help="where tenure and tenure-opt are")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("-O", dest="level", type=int, default=0,
                        help="above 0, the whole pipeline gets the program as written")
    parser.add_argument("--cc", default="cc", help="a C compiler, for the buffer counter")
    args = parser.parse_args()

    faults = 0
    used: collections.Counter[str] = collections.Counter()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        call([args.cc, "-shared", "-fPIC", str(COUNTER), "-o", str(scratch / "counter.so")])
        for seed in range(args.first, args.first + args.count):
            program = generate(seed)
            try:
                text = deallocate(program, args.bin)
                used.update(name for name, sign in MECHANISMS.items() if re.search(sign, text))
                execute(program, program.text if args.level else text, args.level, args.bin, scratch)
            except Fault as fault:
                faults += 1
                print(f"seed {seed}: {fault}", flush=True)
    print(f"{args.count} programs, {faults} faults;",
          ", ".join(f"{used[name]} with {name}" for name in MECHANISMS))
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
