#!/usr/bin/env python3
"""Measures the checker: spoils one free or count in correct output, runs that, and sees if it is flagged."""
import argparse
import random
import re
import sys
from collections import Counter
from pathlib import Path

from programs import generate
from toolchain import GENERIC, Fault, Outcome, Toolchain, add_options, for_each_seed

RELEASES = {"free": re.compile(r' *"memref\.dealloc"'),
            "count": re.compile(r' *"(async\.runtime|tenure)\.(add|drop)_ref"')}
FREEING = ["--tenure-propagate-failures", "--tenure-dealloc"]
COUNTING = ["--tenure-async-to-coro", "--tenure-refcount"]
LOWERING = ["--tenure-async-to-llvm", "--convert-bufferization-to-memref", "--convert-linalg-to-loops",
            "--expand-strided-metadata", "--lower-affine", "--convert-scf-to-cf", "--convert-vector-to-llvm",
            "--tenure-to-llvm"]
LEAST_FLAGGED = 0.95


def mutate(lines: list[str], at: int, choice: random.Random) -> list[str]:
    """Removes, doubles or moves one line. A move may leave invalid IR."""
    rest = lines[:at] + lines[at + 1:]
    kind = choice.choice(["remove", "double", "move", "move"])
    if kind == "remove":
        return rest
    if kind == "double":
        return lines[:at] + [lines[at]] + lines[at:]
    to = max(0, at + choice.choice([-1, -1, 1]) * choice.randint(1, 12))
    return rest[:to] + [lines[at]] + rest[to:]


def get_findings(tools: Toolchain, text: str) -> Counter[str]:
    """Leaves out races between accesses, which a program may have on a path that it never takes."""
    return Counter(severity for severity, message in tools.check(text) if "data race" not in message)


def build_as_it_stands(tools: Toolchain, text: str, passes: list[str]) -> Path:
    """Given anything above the LLVM dialect, `tenure build` would put missing frees back."""
    return tools.build(tools.transform(text, *passes, *LOWERING, GENERIC).stdout, "-O0")


def misbehaves(tools: Toolchain, text: str, passes: list[str], expected: Outcome) -> bool:
    try:
        executable = build_as_it_stands(tools, text, passes)
    except Fault:
        return False
    try:
        return sorted(tools.launch(executable, seconds=2).lines) != sorted(expected.lines)
    except Fault:
        return True


def try_seed(options: argparse.Namespace, tools: Toolchain, seed: int) -> Counter[str]:
    choice = random.Random(seed)
    # A free that a program is written with may be wrong on a path that it never takes.
    text = generate(seed, choice.choice(["buffers", "ownership"]), has_frees=False).text
    subject = choice.choice(["free", "count", "count"]) if "async." in text else "free"
    before, after = (COUNTING, []) if subject == "count" else ([], COUNTING)
    correct = tools.transform(text, *FREEING, *["--tenure-plan-memory"] * (seed % 2), *before, GENERIC).stdout
    baseline = get_findings(tools, correct)
    tally = Counter({"programs": 1, "false errors": baseline["error"], "with a warning": baseline["warning"] > 0})
    expected = tools.launch(build_as_it_stands(tools, correct, after))
    lines = correct.splitlines()
    places = [at for at, line in enumerate(lines) if RELEASES[subject].match(line)]
    for at in choice.sample(places, min(len(places), options.mutants)):
        mutant = "\n".join(mutate(lines, at, choice))
        if misbehaves(tools, mutant, after, expected):
            found = get_findings(tools, mutant)
            verdict = ("proved" if found["error"] else
                       "suspected" if found["warning"] > baseline["warning"] else "missed")
            tally.update([verdict, f"{subject}s {verdict}"])
            if verdict == "missed" and options.keep:
                (options.keep / f"{seed}-{at + 1}.mlir").write_text(mutant)
    return tally


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add_options(parser)
    parser.add_argument("--mutants", type=int, default=8, help="tries for each program")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the missed mutants here")
    options = parser.parse_args()
    tally = Counter[str]()
    for seed, counts in for_each_seed(options, try_seed):
        tally += counts
        if counts["false errors"]:
            print(f"FAIL seed {seed}: the checker proves an error in correct output", flush=True)
    flagged = tally["proved"] + tally["suspected"]
    print(", ".join(f"{name}: {count}" for name, count in sorted(tally.items())))
    print(f"{flagged} of {flagged + tally['missed']} misbehaving mutants flagged")
    return 1 if tally["false errors"] or flagged < LEAST_FLAGGED * (flagged + tally["missed"]) else 0


if __name__ == "__main__":
    sys.exit(main())
