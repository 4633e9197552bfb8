#!/usr/bin/env python3
"""Compares random programs with their unoptimised selves, and shrinks those that differ.

A program has to print the same, free every buffer and handle exactly once, and pass the checker.
"""
import argparse
import re
import sys
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Optional

from programs import KINDS, Program, generate
from shrink import shrink
from toolchain import GENERIC, Fault, Outcome, Toolchain, add_options, for_each_seed


@dataclass(frozen=True)
class Route:
    """Passes whose output is built at -O0; or none, and the program is built as users build it."""
    passes: tuple[str, ...] = ()
    cpu: str = "native"


DEALLOC, PLAN, SHIELD = "--tenure-dealloc", "--tenure-plan-memory", "--tenure-shield"
# That pattern of stock's changes what a program prints.
CLEAN = "--canonicalize=disable-patterns='(anonymous namespace)::SimplifyClones'"
ROUTES = {
    "default": Route(),
    "sse2": Route(cpu="x86-64"),
    "maximal": Route(("--tenure-fuse=maximal",
                      "--tenure-schedule=vector-bits=512 vector-registers=32 threads=3", DEALLOC)),
    "small-caches": Route((SHIELD, CLEAN, "--cse", "--tenure-fuse", CLEAN,
                           "--tenure-schedule=vector-bits=256 l1-bytes=64 l2-bytes=1024", DEALLOC)),
    "frees": Route((DEALLOC,)),
    "plan-after-frees": Route((DEALLOC, PLAN)),
    "plan-before-frees": Route((PLAN, DEALLOC)),
    "reuse": Route((SHIELD, CLEAN, "--cse", "--tenure-reuse-buffers", DEALLOC, PLAN)),
}
# The seeds of a kind take its routes in turn.
ROUTES_OF = {
    "nests": ["default", "maximal", "default", "small-caches", "sse2"],
    "ownership": ["default", "frees", "frees", "reuse"],
    "buffers": ["default", "plan-after-frees", "plan-before-frees", "reuse"],
}
# The decisions that show that a mechanism was really used.
MECHANISMS = {
    "fusion": {"inline", "merge", "merge-siblings"},
    "contraction": {"contract"},
    "vectors": {"vectorise"},
    "threads": {"threads"},
    "run-time ownership": {"flag"},
    "counted holds": {"hold"},
    "arenas": {"arena"},
}


@dataclass
class Result:
    route: str
    decisions: set[str] = field(default_factory=set)
    fault: Optional[str] = None


def run_unoptimised(tools: Toolchain, program: Program) -> Outcome:
    return Outcome(program.output, 0) if program.output else tools.launch(tools.build(program.text, "-O0"))


def check_lifetimes(tools: Toolchain, program: Program, optimised: str) -> None:
    # A modelled program's own writes and frees are right on the paths that it takes, and maybe on no other.
    excused = "$^"
    if program.kind == "ownership":
        excused = "(?!leak)" if re.search(r"\.(de|re)alloc ", program.text) else "data race"
    for severity, message in tools.check(optimised):
        if severity == "error" and not re.match(excused, message):
            raise Fault(f"the checker proves {message}")


def compare(tools: Toolchain, program: Program, name: str, expected: Outcome) -> set[str]:
    """Raises at a fault, and returns the decisions that the passes took."""
    route = ROUTES[name]
    passes = route.passes or [f"--tenure-pipeline=stop-at-loops cpu={route.cpu}"]
    checked = tools.transform(program.text, *passes, GENERIC, "--remarks-filter-passed=.*")
    check_lifetimes(tools, program, checked.stdout)
    if name == "frees" and tools.transform(checked.stdout, DEALLOC, GENERIC).stdout != checked.stdout:
        raise Fault("a second --tenure-dealloc changes the program")
    got = tools.launch(tools.build(checked.stdout, "-O0") if route.passes else
                       tools.build(program.text, "--cpu", route.cpu))
    # Only modelled programs print from tasks, and so in any order.
    if got.lines != expected.lines and (program.kind != "ownership" or sorted(got.lines) != sorted(expected.lines)):
        raise Fault("wrong output")
    if name == "plan-after-frees" and "async." not in program.text and expected.peak_bytes and \
            got.peak_bytes > 1.5 * expected.peak_bytes + (64 << 10):
        raise Fault("planning raises the peak", f"from {expected.peak_bytes} to {got.peak_bytes} bytes")
    return set(re.findall(r"\[Passed\] ([\w-]+)", checked.stderr))


def make_small(tools: Toolchain, program: Program, route: str, fault: Fault) -> str:
    def still_fails(text: str) -> bool:
        try:
            executable = tools.build(text, "-O0")
            expected = tools.launch(executable, seconds=2)
            # Deleting a store must not make the program read what was never written.
            if sorted(tools.launch(executable, fill=0x3C).lines) != sorted(expected.lines):
                return False
        except Fault as other:
            return other.kind == fault.kind
        try:
            compare(tools, Program(program.kind, text), route, expected)
        except Fault as other:
            return other.kind == fault.kind
        return False

    def simplify(text: str) -> str:
        text = tools.transform(text).stdout
        for flags in (["--cse"], ["--inline", "--symbol-dce"], [CLEAN]):
            with suppress(Fault):
                simpler = tools.transform(text, *flags).stdout
                if len(simpler) < len(text) and still_fails(simpler):
                    text = simpler
        return text

    return shrink(program.text, still_fails, simplify)


def try_seed(options: argparse.Namespace, tools: Toolchain, seed: int) -> Result:
    program = generate(seed, options.kind)
    routes = ROUTES_OF[program.kind]
    route = options.route or routes[seed % len(routes)]
    try:
        return Result(route, compare(tools, program, route, run_unoptimised(tools, program)))
    except Fault as fault:
        if not options.shrink:
            return Result(route, fault=str(fault))
        path = options.shrink / f"{program.kind}-{seed}.mlir"
        options.shrink.mkdir(parents=True, exist_ok=True)
        path.write_text(f"// {route}: {fault.kind}\n" + make_small(tools, program, route, fault))
        return Result(route, fault=f"{fault}; see {path}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add_options(parser)
    parser.add_argument("--kind", choices=sorted(set(KINDS)), help="default: each in turn")
    parser.add_argument("--route", choices=ROUTES, help="default: those of the kind, in turn")
    parser.add_argument("--shrink", type=Path, metavar="FOLDER", help="leave a small form of each failure here")
    parser.add_argument("--print", action="store_true", help="only print the program of the first seed")
    options = parser.parse_args()
    if options.print:
        print(generate(options.first, options.kind).text, end="")
        return 0
    failed, used = 0, Counter[str]()
    for seed, result in for_each_seed(options, try_seed):
        used.update(name for name, decisions in MECHANISMS.items() if decisions & result.decisions)
        if result.fault:
            failed += 1
            print(f"FAIL seed {seed}, {result.route}: {result.fault}", flush=True)
    print(", ".join(f"{name} {used[name] / options.count:.1%}" for name in MECHANISMS))
    print(f"{options.count - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
