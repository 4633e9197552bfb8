#!/usr/bin/env python3
"""Times one function of any MLIR file on random inputs, built by Tenure and by stock MLIR with clang -O3.

Each TARGET is FILE:FUNCTION, optionally followed by :SIZE and then :N,N,... Every dynamic dimension is SIZE.
So is every integer argument, unless the list gives those. Calls that print or read the clock do nothing.
"""
import argparse
import ctypes
import math
import os
import random
import re
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean
from typing import Any, Callable

LLVM = Path(os.environ.get("LLVM_PREFIX", "/usr/lib/llvm-22"))
FRONT = """symbol-dce,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor),
    convert-elementwise-to-linalg,linalg-fuse-elementwise-ops,empty-tensor-to-alloc-tensor,
    one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops
                       function-boundary-type-conversion=identity-layout-map},canonicalize"""
BACK = """buffer-deallocation-pipeline,func.func(optimize-allocation-liveness),convert-bufferization-to-memref,
    convert-linalg-to-loops,convert-vector-to-scf,expand-strided-metadata,lower-affine,convert-scf-to-cf,
    arith-expand,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-to-llvm,
    reconcile-unrealized-casts"""
FORMATS = {"f64": "d", "f32": "f", "f16": "e", "bf16": "H", "i64": "q", "index": "q", "i32": "i", "i16": "h",
           "i8": "b", "i1": "b"}
NOISE_PERIOD = 65521
LIBC = ctypes.CDLL(None)


def call(*command: Any, text: str = "") -> str:
    done = subprocess.run([str(word) for word in command], input=text, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{Path(command[0]).name}: {done.stderr[:200]}")
    return done.stdout


def encode(element: str, value: float) -> bytes:
    if element == "bf16":
        return struct.pack("f", value)[2:]
    return struct.pack(FORMATS[element], value if element[0] == "f" else int(value) % (2 if element == "i1" else 4))


def decode(element: str, data: bytes) -> float:
    value: float = struct.unpack(*(("f", b"\0\0" + data) if element == "bf16" else (FORMATS[element], data)))[0]
    return value


def split_type(text: str, size: int) -> tuple[list[int], str]:
    *dims, element = re.findall(r"[\d?]+(?=x)|index|bf16|[fi]\d+", text.split(",")[0])
    return [size if dim == "?" else int(dim) for dim in dims], element


def sample(element: str, address: int, count: int) -> list[float]:
    width = struct.calcsize(FORMATS[element])
    return [decode(element, ctypes.string_at(address + k * width, width))
            for k in range(0, count, count // 5003 + 1)]


class Buffer:
    """A contiguous argument. Square matrices get a heavy diagonal, so that they can be factorised."""

    def __init__(self, text: str, size: int, seed: int) -> None:
        shape, self.element = split_type(text, size)
        self.is_output = text.startswith("memref")
        self.count, width = math.prod(shape), struct.calcsize(FORMATS[self.element])
        rng, scale = random.Random(seed), 1 if "f" in self.element else 4
        noise = b"".join(encode(self.element, scale * rng.uniform(0.01, 1))
                         for _ in range(min(self.count, NOISE_PERIOD)))
        self.initial = bytearray((noise * (self.count // NOISE_PERIOD + 1))[:self.count * width])
        if "?" in text and len(shape) == 2 and self.element == "f64":
            for at in range(0, self.count * width, (size + 1) * width):
                self.initial[at:at + width] = encode(self.element, size)
        self.memory = ctypes.create_string_buffer(len(self.initial) + 64)
        self.address = -(-ctypes.addressof(self.memory) // 64) * 64
        strides = [math.prod(shape[k + 1:]) for k in range(len(shape))]
        fields = [self.address, self.address, 0, *shape, *strides]
        self.descriptor = (ctypes.c_int64 * len(fields))(*fields)

    def reset(self) -> None:
        ctypes.memmove(self.address, (ctypes.c_char * len(self.initial)).from_buffer(self.initial), len(self.initial))


def measure(function: Callable[..., None], arguments: list[Any], results: list[str]) -> tuple[float, list[float]]:
    """The least time of a call, and samples of all that it leaves behind."""
    buffers = [argument for argument in arguments if isinstance(argument, Buffer)]
    returned = (ctypes.c_int64 * 256)()
    passed = [returned] * bool(results) + [getattr(argument, "descriptor", argument) for argument in arguments]
    best, values, end = math.inf, list[float](), time.perf_counter() + 0.2
    while best == math.inf or time.perf_counter() < end:
        for buffer in buffers:
            buffer.reset()
        start = time.perf_counter()
        function(*passed)
        is_first, best = best == math.inf, min(best, time.perf_counter() - start)
        fields = list(returned)
        for buffer in buffers:
            values += sample(buffer.element, buffer.address, buffer.count) if is_first and buffer.is_output else []
        for result in results:
            shape, element = split_type(result, 0)
            values += sample(element, fields[1], math.prod(fields[3:3 + len(shape)])) if is_first else []
            LIBC.free(ctypes.c_void_p(fields[0]))
            del fields[:3 + 2 * len(shape)]
    return best, values


def prepare(source: str, name: str) -> tuple[str, str, list[str], list[str]]:
    """The program with `name` as its one public function; C stubs; its argument and result types."""
    text = call(LLVM / "bin/mlir-opt", "--mlir-print-op-generic", text=source)
    signature, stubs, lines = "", "", []
    for line in text.splitlines():
        if match := re.search(r'"func.func".*function_type = (.*?), (?:[a-z][\w.]* = .*)?sym_name = "(.*?)"', line):
            line = re.sub(r'(sym_name = ".*?")(, sym_visibility = "\w+")?',
                          r"\1" if match[2] == name else r'\1, sym_visibility = "private"', line)
            signature = match[1] if match[2] == name else signature
        lines.append(line)
    text = "\n".join(lines)
    for callee in set(re.findall(r'sym_name = "(print\w*|rtclock|record_timing)"', text)):
        text = re.sub(rf'(?<=["@]){callee}\b', f"quiet_{callee}", text)
        stubs += "".join(f"double {prefix}quiet_{callee}() {{ return 0; }}\n" for prefix in ("", "_mlir_ciface_"))
    text = re.sub(r'.*"vector.print".*', "", text)
    if not signature:
        raise RuntimeError(f"there is no function @{name}")
    inputs, results = (re.findall(r"(?:tensor|memref)<.*?>|\w+", side) for side in signature.split(" -> "))
    request = "--pass-pipeline=builtin.module(symbol-dce,func.func(llvm-request-c-wrappers))"
    return call(LLVM / "bin/mlir-opt", request, text=text), stubs, inputs, results


def build(tenure: str, text: str, folder: Path) -> dict[str, float]:
    """Leaves stock.so and tenure.so in `folder`, and returns the seconds that each took."""
    start = time.perf_counter()
    lowered = call(LLVM / "bin/mlir-opt", f"--pass-pipeline=builtin.module({FRONT},{BACK})", text=text)
    call(LLVM / "bin/clang", "-O3", "-march=native", "-shared", "-fPIC", "-w", "-xir", "-", "-o", folder / "stock.so",
         "-Wl,--as-needed", f"-L{LLVM}/lib", f"-Wl,-rpath,{LLVM}/lib", "-lmlir_c_runner_utils", "-lm",
         "--rtlib=compiler-rt", text=call(LLVM / "bin/mlir-translate", "--mlir-to-llvmir", text=lowered))
    middle = time.perf_counter()
    call(tenure, "build", "-", "-o", folder / "tenure.so", "--threads", 1, text=text)
    return {"stock": middle - start, "tenure": time.perf_counter() - middle}


def compare(tenure: str, target: str, folder: Path) -> float:
    path, name, *rest = target.split(":")
    size = int(rest[0]) if rest else 500
    integers = [int(word) for word in rest[1].split(",")] if rest[1:] else []
    text, stubs, inputs, results = prepare(Path(path).read_text(), name)
    call(LLVM / "bin/clang", "-shared", "-w", "-xc", "-", "-o", folder / "stubs.so", text=stubs)
    ctypes.CDLL(str(folder / "stubs.so"), ctypes.RTLD_GLOBAL)
    builds = build(tenure, text, folder)
    arguments: list[Any] = [
        Buffer(kind, size, seed) if "<" in kind else ctypes.c_float(1.5) if kind == "f32"
        else ctypes.c_double(1.5) if kind == "f64" else ctypes.c_int64(integers.pop(0) if integers else size)
        for seed, kind in enumerate(inputs)]
    (stock, wanted), (ours, got) = (
        measure(ctypes.CDLL(str(folder / f"{who}.so"))[f"_mlir_ciface_{name}"], arguments, results) for who in builds)
    for a, b in zip(got, wanted, strict=True):
        if not (math.isclose(a, b, rel_tol=1e-4, abs_tol=1e-6) or math.isnan(a) and math.isnan(b)):
            raise RuntimeError(f"Tenure gives {a} where stock gives {b}")
    print(f"{Path(path).stem[:34]:35}{stock * 1e3:11.3f}{ours * 1e3:11.3f}{stock / ours:9.2f}x"
          f"{builds['stock']:10.1f}{builds['tenure']:10.1f}", flush=True)
    return stock / ours


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tenure", required=True, help="the tenure executable")
    parser.add_argument("targets", nargs="+", metavar="TARGET")
    args = parser.parse_args()
    LIBC.mallopt(-4, 0)  # M_MMAP_MAX and M_TRIM_THRESHOLD: nobody pays for page faults on every call.
    LIBC.mallopt(-1, -1)
    print(f"{'':35}{'stock ms':>11}{'tenure ms':>11}{'speed-up':>10}{'build s':>10}{'build s':>10}")
    speedups = []
    for target in args.targets:
        with tempfile.TemporaryDirectory() as folder:
            try:
                speedups.append(compare(args.tenure, target, Path(folder)))
            except (OSError, RuntimeError) as problem:
                print(f"FAIL {target}: {problem}", flush=True)
    if speedups:
        print(f"geometric mean {geometric_mean(speedups):.2f}x, least {min(speedups):.2f}x")
    return 0 if len(speedups) == len(args.targets) else 1


if __name__ == "__main__":
    sys.exit(main())
