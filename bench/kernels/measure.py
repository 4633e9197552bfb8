"""Builds a kernel with each stock pipeline and with Tenure, checks it, and measures it in the harness."""
import argparse
import hashlib
import json
import os
import re
import resource
import signal
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Callable, Optional, Sequence, TypeVar

from pipelines import BUFFERIZE, LOAD_SCRIPT, SCRIPT, lower, stock_pipelines

HERE = Path(__file__).resolve().parent
LLVM = Path(os.environ.get("LLVM_PREFIX", "/usr/lib/llvm-22"))
CACHE = Path(tempfile.gettempdir()) / f"tenure-kernels-{os.getuid()}"
COMPILE_LIMIT = 30  # CPU seconds for one stock compile step.
RUN_LIMIT = 6  # CPU seconds per thread for one run of the harness, on top of its timing budget.
STACK_LIMIT = 1 << 20  # Large temporaries cannot hide on the stack.

T = TypeVar("T")
Result = dict[str, float]


class Failure(Exception):
    """A tool or a kernel did not finish."""


class TooSlow(Failure):
    """It used up its CPU time, and would do so again."""


def run(words: Sequence[object], stdin: Optional[str] = None, cpu_seconds: int = 300, stack: int = 0,
        env: Optional[dict[str, str]] = None) -> str:
    def set_limits() -> None:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (cpu_seconds, cpu_seconds + 1))
        if stack:
            resource.setrlimit(resource.RLIMIT_STACK, (stack, stack))

    command = [str(word) for word in words]
    tool = "run" if command[0].endswith(".exe") else Path(command[0]).name
    try:
        done = subprocess.run(command, input=stdin, capture_output=True, text=True, errors="replace",
                              timeout=20 * cpu_seconds, env=env, preexec_fn=set_limits)
    except (OSError, subprocess.TimeoutExpired) as problem:
        raise Failure(f"{tool}: {getattr(problem, 'strerror', 'timed out')}") from None
    if done.returncode == -signal.SIGXCPU:
        raise TooSlow(f"{tool} took over {cpu_seconds} s of CPU")
    if done.returncode < 0:
        raise Failure(f"{tool} died of signal {-done.returncode}")
    if done.returncode:
        lines = done.stderr.splitlines() or [f"exit status {done.returncode}"]
        raise Failure(f"{tool}: {next((line for line in lines if 'error' in line), lines[0])[:200]}")
    return done.stdout


def cache_path(key: object, suffix: str) -> Path:
    return CACHE / (hashlib.sha256(repr(key).encode()).hexdigest()[:24] + suffix)


def unless_too_slow(key: object, action: Callable[[], T]) -> T:
    """Call action(), but wait for any one hopeless stock build or run only once."""
    marker = cache_path(key, ".slow")
    if marker.exists():
        raise TooSlow(marker.read_text())
    try:
        return action()
    except TooSlow as why:
        marker.write_text(str(why))
        raise


def cached(key: object, suffix: str, make: Callable[[Path], object]) -> Path:
    """Return the cache file for `key`, calling make(path) if it is not there yet."""
    path = cache_path(key, suffix)
    if not path.exists():
        partial = path.with_name(f"{path.name}.{os.getpid()}")
        unless_too_slow(key, lambda: make(partial))
        partial.rename(path)
    return path


class Bench:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        CACHE.mkdir(exist_ok=True)
        self.script = SCRIPT.read_text()
        self.clang = LLVM / "bin/clang"
        self.toolchain = run([self.clang, "-march=native", "-dM", "-E", "-xc", os.devnull])
        source = HERE / "harness.cpp"
        self.harness = cached((self.toolchain, source.read_text()), ".exe", lambda out: run(
            [LLVM / "bin/clang++", "-std=c++17", "-O2", "-fno-builtin", "-rdynamic", source, "-o", out, "-ldl"]))

    def build_stock(self, source: str, passes: list[str], flags: list[str]) -> Path:
        """Pipelines that produce the same LLVM IR share one library."""
        def translate(out: Path) -> None:
            lowered = run([LLVM / "bin/mlir-opt", LOAD_SCRIPT, *passes], source, COMPILE_LIMIT)
            out.write_text(run([LLVM / "bin/mlir-translate", "--mlir-to-llvmir"], lowered))

        ir = cached((self.toolchain, self.script, source, passes), ".ll", translate).read_text()
        return cached((self.toolchain, ir, flags), ".so", lambda out: run(
            [self.clang, "-O3", "-march=native", "-shared", "-fPIC", "-w", "-xir", "-", "-o", out,
             "-Wl,--as-needed", f"-L{LLVM}/lib", f"-Wl,-rpath,{LLVM}/lib", *flags,
             "-lmlir_c_runner_utils", "-lm"], ir, COMPILE_LIMIT))

    def launch(self, library: Path, mode: str, outputs: Path, arguments: list[str]) -> Result:
        threads = str(self.options.threads)
        env = {**os.environ, "OMP_NUM_THREADS": threads, "TENURE_NUM_THREADS": threads}
        limit = int(RUN_LIMIT + self.options.seconds) * self.options.threads if mode == "check" else 60
        command = [self.harness, library, self.options.seconds, mode, outputs, *arguments]
        return dict(json.loads(run(command, None, limit, STACK_LIMIT, env).splitlines()[-1]))

    def measure(self, library: Path, reference: Path, arguments: list[str]) -> Result:
        result = self.launch(library, "check", reference, arguments)
        if not result["intact"]:
            raise Failure("WRONG: wrote to an input or out of bounds")
        if result["error"] > 1:
            raise Failure(f"WRONG: error is {result['error']:.3g} times the tolerance")
        if result["leaked"]:
            raise Failure(f"LEAKS {result['leaked']} bytes per call")
        # Scratch space in .bss is memory too.
        static = int(run([LLVM / "bin/llvm-size", library]).splitlines()[1].split()[2])
        result["peak"] += static if static > 4096 else 0
        return result

    def compare(self, path: Path, arguments: list[str], scratch: Path) -> dict[str, Any]:
        """The results of "stock" pipelines and "tenure", the "best" one, and "notes" on those unused."""
        source, reference = path.read_text(), scratch / "reference.bin"
        self.launch(self.build_stock(source, BUFFERIZE + lower(), ["-O0"]), "dump", reference, arguments)
        stock: dict[str, Result] = {}
        notes: dict[str, str] = {}
        libraries: dict[str, Path] = {}
        for name, (passes, flags) in stock_pipelines(source, self.options.threads).items():
            if name != "plain" and self.options.skip and re.search(self.options.skip, name):
                continue
            try:
                library = self.build_stock(source, passes, flags)
                twin = next((other for other in libraries if libraries[other] == library), None)
                if twin:
                    notes[name] = f"same code as {twin}"
                else:
                    libraries[name] = library
                    stock[name] = unless_too_slow((library, arguments),
                                                  lambda: self.measure(library, reference, arguments))
            except Failure as why:
                notes[name] = str(why)
        if not stock:
            raise Failure(f"no stock pipeline works: {notes['plain']}")
        best = min(stock, key=lambda name: stock[name]["seconds"])
        row: dict[str, Any] = {"stock": stock, "notes": notes, "best": best}
        if self.options.tenure:
            library = scratch / f"{path.stem}.so"
            run([self.options.tenure, "build", path, "-o", library, "--threads", self.options.threads])
            ours = []
            for _ in range(self.options.rounds):  # Alternate, so that both sides meet the same noise.
                ours.append(self.measure(library, reference, arguments))
                again = self.measure(libraries[best], reference, arguments)
                stock[best]["seconds"] = min(stock[best]["seconds"], again["seconds"])
            fastest = min(ours, key=lambda r: r["seconds"])
            row["tenure"] = {**fastest, "peak": max(r["peak"] for r in ours)}
        return row
