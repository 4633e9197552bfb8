"""The pipelines of stock MLIR that each kernel is tried with. None has a schedule for one kernel."""
import re
from pathlib import Path

SCRIPT = Path(__file__).resolve().with_name("stock_transforms.mlir")
BUFFERIZE = ["--one-shot-bufferize=bufferize-function-boundaries allow-return-allocs-from-loops "
             "function-boundary-type-conversion=identity-layout-map"]
LOAD_SCRIPT = f"--transform-preload-library=transform-library-paths={SCRIPT}"
BUFFERIZE_TUNED = ["--eliminate-empty-tensors", "--transform-interpreter=entry-point=bufferize",
                   "--canonicalize", "--cse", "--canonicalize"]
MATMUL_IKJ = ["--transform-interpreter=entry-point=matmul_ikj"]
FUSE_MULTIUSE = ["--test-linalg-elementwise-fusion-patterns=fuse-multiuse-producer", "--canonicalize", "--cse"]
FUSE_LINALG = ["--linalg-generalize-named-ops", "--linalg-fuse-elementwise-ops", "--canonicalize", "--cse"]
TO_AFFINE = ["--convert-linalg-to-affine-loops", "--fold-memref-alias-ops", "--affine-fold-memref-alias-ops",
             "--canonicalize", "--cse"]
HOIST = ["--buffer-hoisting", "--buffer-loop-hoisting"]
DEALLOC = ["--buffer-deallocation-pipeline"]
LIVENESS = ["--optimize-allocation-liveness"]
PARALLELIZE = ["--affine-parallelize=max-nested=1"]
AFFINE_FUSIONS = {"affine": "", "affine-max": "=maximal", "affine-prod": "=mode=producer maximal"}
POLLY = ["-mllvm", "-polly", "-mllvm", "-polly-vectorizer=stripmine"]
LIBMVEC = ["-fveclib=libmvec", "-lmvec"]
APPROXIMATE = ["--test-math-polynomial-approximation"]


def lower(openmp: bool = False) -> list[str]:
    return ["--convert-bufferization-to-memref", "--convert-linalg-to-loops", "--expand-strided-metadata",
            "--lower-affine", *(["--convert-scf-to-openmp", "--canonicalize"] if openmp else []),
            "--convert-scf-to-cf", "--convert-to-llvm", "--reconcile-unrealized-casts"]


def stock_pipelines(source: str, threads: int) -> dict[str, tuple[list[str], list[str]]]:
    """Return {name: (mlir-opt flags, clang flags)}, simplest first."""
    unfused = {"tuned": BUFFERIZE_TUNED, "linalg": FUSE_LINALG + BUFFERIZE_TUNED,
               "linalg-multi": FUSE_LINALG + FUSE_MULTIUSE + BUFFERIZE_TUNED}
    if "linalg.matmul" in source:
        unfused["ikj"] = MATMUL_IKJ + BUFFERIZE_TUNED
    fronts = dict(unfused)
    for name, option in AFFINE_FUSIONS.items():
        fuse = TO_AFFINE + ["--affine-loop-fusion" + option, "--affine-scalrep", "--canonicalize", "--cse"]
        fronts[name] = unfused["tuned"] + fuse
        for first in sorted(unfused.keys() & {"linalg", "ikj"}):
            fronts[f"{first}+{name}"] = unfused[first] + fuse

    found: dict[str, tuple[list[str], list[str]]]
    found = {"plain": (BUFFERIZE + DEALLOC + lower(), []),
             "liveness": (BUFFERIZE + DEALLOC + LIVENESS + lower(), [])}
    memory = HOIST + DEALLOC + LIVENESS
    for name, front in fronts.items():
        found[name] = (front + memory + lower(), [])
        if threads > 1:
            found[name + "+omp"] = (front + TO_AFFINE + memory + PARALLELIZE + lower(openmp=True), ["-lomp"])
    for name, front in unfused.items():
        found[name + "+polly"] = (found[name][0], POLLY)
        if threads > 1:
            loops = front + memory + ["--convert-linalg-to-parallel-loops"]
            found[name + "+omp-collapsed"] = (loops + lower(openmp=True), ["-lomp"])
            found[name + "+polly+omp"] = (found[name][0], POLLY + ["-mllvm", "-polly-parallel", "-lomp"])
    if re.search(r"\b(math|linalg)\.(exp|log|tanh|erf|sin|cos|powf)\b", source):
        for name, (passes, flags) in list(found.items())[2:]:
            found[name + "+libmvec"] = (passes, flags + LIBMVEC)
            if "polly" not in name:
                at = passes.index("--convert-scf-to-cf")
                found[name + "+approx"] = (passes[:at] + APPROXIMATE + passes[at:], flags)
    return found
