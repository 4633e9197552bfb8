"""Checks each kernel of the benchmarks against its unoptimised self, once, in the benchmarks' harness."""
import argparse
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[3] / "bench/kernels"))
import compare  # noqa: E402
import measure  # noqa: E402

bench = measure.Bench(argparse.Namespace(threads=2, seconds=0))
for path in map(Path, sys.argv[1:]):
    arguments = compare.read_arguments(path, "large")
    with tempfile.TemporaryDirectory() as folder:
        plain, fast, wanted = (Path(folder, name) for name in ("plain.so", "fast.so", "wanted"))
        measure.run(["tenure", "build", path, "-O0", "-o", plain])
        measure.run(["tenure", "build", path, "-o", fast])
        bench.launch(plain, "dump", wanted, arguments)
        result = bench.measure(fast, wanted, arguments)
    print(path.stem, "error", result["error"], "peak", result["peak"] // 2**20, "MiB")
