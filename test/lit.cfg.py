"""Configuration of the lit suite. lit defines `config` before it runs this."""
import os
import sys

import lit.formats

config = globals()["config"]
config.name = "Tenure"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(config.build_dir, "test")
config.environment["PATH"] = os.pathsep.join(
    [os.path.join(config.build_dir, "bin"), config.llvm_tools_dir, os.environ["PATH"]])
if config.is_sanitized:
    config.available_features.add("sanitized")
config.substitutions += [
    ("%build", config.build_dir),
    ("%cc", config.c_compiler),
    ("%count", f"sh {config.test_source_root}/Inputs/count.sh %t"),
    ("%cxx", config.cxx_compiler),
    ("%link_flags", config.link_flags),
    ("%python", sys.executable),
    ("%llvm_lib", config.llvm_lib_dir),
    ("%root", os.path.dirname(config.test_source_root)),
]
