"""Runs Tenure's tools, and the programs that they build, under a buffer counter."""
import argparse
import os
import re
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Optional, TypeVar

COUNTER = Path(__file__).resolve().parent.parent / "test/Inputs/buffers.c"
TOOL_SECONDS = 60
# MLIR cannot parse all that it prints in the usual form, such as `%0#1` in the default of a cf.switch.
GENERIC = "--mlir-print-op-generic"
T = TypeVar("T")


class Fault(Exception):
    """`kind` stays the same while a program shrinks; `detail` need not."""

    def __init__(self, kind: str, detail: str = "") -> None:
        super().__init__(f"{kind}: {detail}" if detail else kind)
        self.kind = kind


@dataclass
class Outcome:
    lines: list[str]
    peak_bytes: int


def call(command: Sequence[str | Path], text: str = "", seconds: int = TOOL_SECONDS,
         env: Optional[dict[str, str]] = None, statuses: Sequence[int] = (0,)) -> "subprocess.CompletedProcess[str]":
    name = Path(command[0]).name
    try:
        done = subprocess.run(command, input=text, capture_output=True, text=True, errors="replace",
                              timeout=seconds, env=env)
    except subprocess.TimeoutExpired:
        raise Fault(f"{name} hangs") from None
    if done.returncode not in statuses:
        error = re.search(r"error: (.*)", done.stderr)
        kind = re.sub(r"\d+", "N", error[1]) if error else f"status {done.returncode}"
        raise Fault(f"{name}: {kind}", done.stderr[:300])
    return done


@dataclass
class Toolchain:
    folder: Path
    scratch: Path

    def transform(self, text: str, *flags: str) -> "subprocess.CompletedProcess[str]":
        return call([self.folder / "tenure-opt", *flags], text)

    def check(self, text: str) -> list[tuple[str, str]]:
        """The severity and the message of each finding of the checker."""
        done = call([self.folder / "tenure", "check", "-"], text, statuses=(0, 1))
        findings = re.findall(r": (error|warning): (.*)", done.stderr)
        if done.returncode != any(severity == "error" for severity, _ in findings):
            raise Fault("the checker's exit status is not that of its findings")
        return findings

    def build(self, text: str, *flags: str) -> Path:
        executable = self.scratch / str(os.getpid()) / "program"
        executable.parent.mkdir(exist_ok=True)
        call([self.folder / "tenure", "build", "-", "-o", executable, *flags], text)
        return executable

    def launch(self, executable: Path, seconds: int = 20, fill: int = 0xA5) -> Outcome:
        """Raises unless the program ends with every buffer freed and every handle released."""
        done = call([executable], seconds=seconds, env={
            "LD_PRELOAD": str(self.scratch / "counter.so"), "TENURE_NUM_THREADS": "3", "BUFFER_FILL": str(fill)})
        output, _, counts = done.stdout.rpartition("buffers: ")
        output, _, objects = output.partition("objects: ")
        if not counts.endswith(" live=0\n"):
            raise Fault("leaks a buffer", counts.strip())
        if objects.strip() not in ("", "0"):
            raise Fault("leaks a handle", objects.strip())
        return Outcome(output.splitlines(), int(done.stderr.split()[-1]))


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--bin", type=Path, default=Path("build/bin"), help="holds tenure and tenure-opt")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=100, help="the number of programs")
    parser.add_argument("--jobs", type=int, help="programs at a time; default: all cores")


def for_each_seed(options: argparse.Namespace,
                  trial: Callable[[argparse.Namespace, Toolchain, int], T]) -> Iterator[tuple[int, T]]:
    seeds = range(options.first, options.first + options.count)
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(options.jobs) as pool:
        tools = Toolchain(options.bin.resolve(), Path(scratch))
        call(["cc", "-O1", "-fno-builtin", "-shared", "-fPIC", COUNTER, "-o", tools.scratch / "counter.so"])
        yield from zip(seeds, pool.map(partial(trial, options, tools), seeds))
