#!/usr/bin/env python3
"""Time task programs built by Tenure against stock MLIR and oneTBB, and check that long tasks overlap."""
import argparse
import os
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
STOCK_PASSES = """--async-func-to-async-runtime --async-to-async-runtime --async-runtime-ref-counting
    --async-runtime-ref-counting-opt --convert-async-to-llvm --convert-scf-to-cf --convert-to-llvm
    --reconcile-unrealized-casts""".split()
# Each ratio: the slower contender, the faster one, and the least geometric mean that passes.
TARGETS = [("stock", "tenure", 20.0), ("tbb", "tenure", 2.0), ("stock", "drop-in", 8.0)]
LEAST_OVERLAP = 1.7
MOST_EXTRA_MEGABYTES = 16


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def call(*command: str | Path, text: str = "") -> str:
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def build(who: str, source: Path, folder: Path, args: argparse.Namespace) -> Path:
    """`who` is tenure, tbb, stock, or drop-in: stock's code on Tenure's runtime."""
    executable, tools = folder / who, args.llvm / "bin"
    text = source.read_text() + (HERE / "common.mlir").read_text()
    if who == "tenure":
        call(args.build / "bin/tenure", "build", "-", "-o", executable, text=text)
    elif who == "tbb":
        call(tools / "clang++", "-O3", source.with_suffix(".cpp"), "-o", executable, "-ltbb", "-ltbbmalloc")
    else:
        lowered = call(tools / "mlir-opt", *STOCK_PASSES, text=text.replace("@main(", "@programMain("))
        runtime = (args.llvm / "lib/libmlir_async_runtime.so" if who == "stock"
                   else args.build.resolve() / "lib/libtenure_runtime.so")
        call(tools / "clang", "-O3", "-w", HERE / "stock_main.c", runtime, f"-Wl,-rpath,{runtime.parent}",
             "-x", "ir", "-", "-o", executable,
             text=call(tools / "mlir-translate", "--mlir-to-llvmir", text=lowered))
    return executable


def run(executable: Path, threads: int, cap: float) -> Run | None:
    """One run on `threads` CPUs, or None if it fails or takes longer than `cap` seconds."""
    cpus = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(cpus)[:threads])  # inherited; every runtime sizes its pool from it
    start = time.perf_counter()
    child = subprocess.Popen([executable], stdout=subprocess.PIPE, text=True,
                             env=dict(os.environ, TENURE_NUM_THREADS=str(threads)))
    os.sched_setaffinity(0, cpus)
    timer = threading.Timer(cap, child.kill)
    timer.start()
    _, child.returncode, usage = os.wait4(child.pid, 0)
    seconds = time.perf_counter() - start
    timer.cancel()
    output = child.communicate()[0]
    return None if child.returncode else Run(seconds, usage.ru_maxrss / 1024, output)


def measure(executables: dict[str, Path], threads: int, args: argparse.Namespace) -> dict[str, Run]:
    """The median run of each executable that never fails. They take turns, to share any noise."""
    runs: dict[str, list[Run]] = {who: [] for who in executables}
    for _ in range(args.runs):
        for who in [who for who in runs if sum(r.seconds for r in runs[who]) < 3]:
            if result := run(executables[who], threads, args.cap):
                runs[who].append(result)
            else:
                del runs[who]
    return {who: statistics.median_low(results)._replace(megabytes=max(r.megabytes for r in results))
            for who, results in runs.items()}


def select(folder: str, args: argparse.Namespace) -> list[Path]:
    paths = sorted((HERE / folder).glob("*.mlir"))
    return [path for path in paths if not args.only or path.stem in args.only]


def compare_throughput(folder: Path, args: argparse.Namespace) -> list[str]:
    """Returns the problems. Stock may deadlock or overflow its stack; such runs are left out."""
    everyone = ["stock", "drop-in", "tbb", "tenure"]
    problems = []
    ratios: dict[tuple[str, str, float], list[float]] = defaultdict(list)
    print(f"{'ns/task, peak MB':18}" + "".join(f"{who:>15}" for who in everyone))
    for source in select("programs", args):
        tasks = int(re.findall(r"^// tasks: (\d+)", source.read_text(), re.M)[0])
        executables = {who: build(who, source, folder, args) for who in everyone}
        for threads in (1, 2):
            label, runs = f"{source.stem} x{threads}", measure(executables, threads, args)
            cells = {who: f"{r.seconds / tasks * 1e9:.1f} {r.megabytes:4.0f}" for who, r in runs.items()}
            print(f"{label:18}" + "".join(f"{cells.get(who, 'failed'):>15}" for who in everyone), flush=True)
            if failed := [who for who in everyone if who != "stock" and who not in runs]:
                problems.append(f"{label}: {', '.join(failed)} failed")
                continue
            if len({r.output for r in runs.values()}) != 1:
                problems.append(f"{label}: the checksums differ")
            if runs["tenure"].megabytes > runs["tbb"].megabytes + MOST_EXTRA_MEGABYTES:
                problems.append(f"{label}: over {MOST_EXTRA_MEGABYTES} MB more memory than oneTBB")
            for slow, fast, least in TARGETS:
                if slow in runs:
                    ratios[slow, fast, least].append(runs[slow].seconds / runs[fast].seconds)
    for (slow, fast, least), values in ratios.items():
        mean = statistics.geometric_mean(values)
        print(f"{fast} against {slow}: {mean:.1f}x (geometric mean; least {min(values):.1f}x)")
        if mean < least:
            problems.append(f"{fast} is not {least:g} times as fast as {slow}")
    return problems


def check_overlap(folder: Path, args: argparse.Namespace) -> list[str]:
    problems = []
    for source in select("overlap", args):
        executables = {"tenure": build("tenure", source, folder, args)}
        one, two = (measure(executables, threads, args).get("tenure") for threads in (1, 2))
        if not one or not two or one.output != two.output:
            problems.append(f"{source.stem}: a run failed, or the checksums differ")
            continue
        print(f"{source.stem}: {one.seconds * 1e3:.0f} ms on one thread, {two.seconds * 1e3:.0f} ms on two: "
              f"{one.seconds / two.seconds:.2f}x")
        if one.seconds / two.seconds < LEAST_OVERLAP:
            problems.append(f"{source.stem}: two threads are not {LEAST_OVERLAP} times as fast as one")
    return problems


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=HERE.parents[1] / "build", help="Tenure's build folder")
    parser.add_argument("--llvm", type=Path, default=Path("/usr/lib/llvm-22"))
    parser.add_argument("--only", action="append", help="a program's name; may repeat")
    parser.add_argument("--runs", type=int, default=5, help="the median counts; a slow contender gets fewer")
    parser.add_argument("--cap", type=float, default=10, help="seconds per run (default 10)")
    args = parser.parse_args()
    if not select("programs", args) and not select("overlap", args):
        parser.error("--only matches no program")
    if len(os.sched_getaffinity(0)) < 2:
        parser.error("two CPUs are needed")
    with tempfile.TemporaryDirectory() as folder:
        problems = compare_throughput(Path(folder), args) + check_overlap(Path(folder), args)
    for problem in problems:
        print("FAIL", problem)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
