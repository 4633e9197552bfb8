"""Each bad input gets a message that names its cause and exit status 1."""
import os
import signal
import subprocess
import time
import unittest
from pathlib import Path

from command import Command

GOOD = "func.func @main() {\n  %x = arith.constant 42 : i32\n  vector.print %x : i32\n  return\n}\n"


def nested(opening, depth):
    return f"func.func @main() {{\n{''.join(map(opening.format, range(depth)))}{'}' * depth}\nreturn\n}}"


class FileCommand(Command):
    def setUp(self):
        super().setUp()
        Path("good.mlir").write_text(GOOD)

    def refuses_file(self, message, contents):
        Path("in.mlir").write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        Path("out").write_text("old")
        self.refuses(message, "run", "in.mlir")
        self.refuses(message, "build", "in.mlir", "-o", "out")
        self.assertEqual(Path("out").read_text(), "old")

    def runs(self, contents, name="in.mlir"):
        Path(name).write_bytes(contents)
        done = self.tenure("run", "--", name)
        self.assertEqual((done.returncode, done.stdout, done.stderr), (0, "42\n", ""))

    def bytecode(self, text):
        return subprocess.run(["mlir-opt", "--emit-bytecode"], input=text.encode(), stdout=subprocess.PIPE,
                              check=True).stdout


class Input(FileCommand):
    def test_missing(self):
        self.refuses("cannot read 'none.mlir': No such file", "run", "none.mlir")

    def test_directory(self):
        self.refuses("cannot read '.': Is a directory", "run", ".")

    def test_empty(self):
        self.refuses_file("holds no MLIR operations", "")
        self.refuses_file("holds no MLIR operations", "// only a comment\n")

    def test_truncated_text(self):
        self.refuses_file(r"in.mlir:4:\d+: error: ", GOOD[:-3])

    def test_truncated_bytecode(self):
        whole = self.bytecode(GOOD)
        for size in range(4, len(whole), 23):
            self.refuses_file("error: ", whole[:size])

    def test_binary(self):
        self.refuses_file("neither MLIR text in UTF-8 nor MLIR bytecode", b"\x7fELF\2\1\1\0" * 100)
        self.refuses_file("neither MLIR text in UTF-8 nor MLIR bytecode", GOOD.encode("utf-16"))

    def test_invalid(self):
        self.refuses_file("in.mlir:4:3: error: 'func.return' op has 1 operands",
                          GOOD.replace("return", "return %x : i32"))

    def test_op_without_lowering(self):
        self.refuses_file(r"in.mlir:2:8: error: cannot lower 'gpu.subgroup_size'",
                          GOOD.replace("arith.constant 42", "gpu.subgroup_size").replace("i32", "index"))

    def test_no_entry(self):
        self.refuses_file("defines no function @main; choose the entry with -e.*@other",
                          GOOD.replace("main", "other"))

    def test_unresolved_symbol(self):
        calling = GOOD.replace("return", "call @nowhere() : () -> ()\nreturn")
        self.refuses_file("in.mlir:1:1: error: no library defines 'nowhere'",
                          "func.func private @nowhere()\n" + calling)

    def test_deep_regions(self):
        self.refuses_file("nested more than 1000 deep", nested("scf.execute_region {{\n", 10000))
        self.refuses_file("nested more than 1000 deep", f"func.func private @f({'tuple<' * 100000})")
        modules = "module {" * 300 + "}" * 300
        self.refuses_file("regions are nested more than 200 deep", modules)
        self.refuses_file("regions are nested more than 200 deep", self.bytecode(modules))

    def test_deep_loops(self):
        self.refuses_file("loops are nested more than 64 deep", nested("affine.for %i{} = 0 to 2 {{\n", 65))

    def test_depth_at_the_limits(self):
        loops = "".join(f"affine.for %i{depth} = 0 to %n {{\n" for depth in range(64))
        conditions = "scf.if %go {\n" * 130
        self.runs(f"""func.func private @rtclock() -> f64
            func.func @main() {{
              %time = call @rtclock() : () -> f64
              %go = arith.cmpf ord, %time, %time : f64
              %n = arith.index_castui %go : i1 to index
              %sum = memref.alloc() : memref<i32>
              %half = arith.constant 21 : i32
              affine.store %half, %sum[] : memref<i32>
              {conditions}{loops}
              %old = affine.load %sum[] : memref<i32>
              %new = arith.addi %old, %old : i32
              affine.store %new, %sum[] : memref<i32>
              {"}" * 194}
              %x = affine.load %sum[] : memref<i32>
              vector.print %x : i32
              return
            }}""".encode())

    def test_long_chain_of_calls(self):
        calls = "".join(f"func.func private @f{i}() {{\ncall @f{i + 1}() : () -> ()\nreturn\n}}\n" for i in range(2000))
        Path("in.mlir").write_text(calls + GOOD.replace("@main", "private @f2000") +
                                   GOOD.replace("return", "call @f0() : () -> ()\nreturn"))
        done = self.tenure("explain", "in.mlir", stack_bytes=512 << 10)
        self.assertEqual((done.returncode, done.stderr), (0, ""))

    def test_other_spellings(self):
        self.runs(b"\xef\xbb\xbf" + GOOD.replace("\n", "\r\n").encode())
        self.runs(b"// caf\xe9 " + b"{" * 2000 + b"\n" + GOOD.encode())
        self.runs(self.bytecode(GOOD))


class Opt(FileCommand):
    def refuses_to_transform(self, message, contents):
        Path("in.mlir").write_bytes(contents)
        self.refuses(message, "in.mlir", "-o", "in.mlir", tool="tenure-opt")
        self.assertEqual(Path("in.mlir").read_bytes(), contents)

    def test_bad_input_keeps_the_output(self):
        self.refuses_to_transform(r"in.mlir:4:\d+: error: ", GOOD[:-3].encode())
        self.refuses_to_transform("neither MLIR text", GOOD.encode("utf-16"))
        self.refuses_to_transform("in.mlir:1001:20: error: brackets are nested more than 1000 deep",
                                  nested("scf.execute_region {{\n", 10000).encode())

    def test_full(self):
        Path("out").write_text("old")
        self.refuses("File too large", "good.mlir", "-o", "out", tool="tenure-opt", file_bytes=10)
        self.assertEqual(Path("out").read_text(), "old")

    def test_other_spellings(self):
        Path("in.mlir").write_bytes(b"\xef\xbb\xbf" + GOOD.replace("\n", "\r\n").encode())
        self.assertEqual(self.tenure("in.mlir", "-o", "in.mlir", tool="tenure-opt").returncode, 0)
        self.assertEqual(Path("in.mlir").read_text(), self.tenure("good.mlir", tool="tenure-opt").stdout)

    def test_lists_need_no_input(self):
        self.assertIn("tenure-fuse", self.tenure("none.mlir", "--list-passes", tool="tenure-opt").stdout)


class Options(FileCommand):
    def test_unknown_cpu(self):
        self.refuses("unknown CPU 'z80'", "run", "good.mlir", "--cpu", "z80")
        self.refuses("unknown CPU 'i386'", "build", "good.mlir", "-o", "out", "--cpu", "i386")

    def test_bad_numbers(self):
        self.refuses("-O takes a level from 0 to 3", "run", "good.mlir", "-O7")
        self.refuses("--threads takes a number", "run", "good.mlir", "--threads", "0")

    def test_bad_thread_count(self):
        for count in ("many", "0", "-2"):
            self.refuses("TENURE_NUM_THREADS", "run", "good.mlir", env={"TENURE_NUM_THREADS": count})

    def test_missing_library(self):
        self.refuses("none.so", "run", "good.mlir", "--shared-libs", "./none.so")

    def test_no_command(self):
        self.refuses("name a command")


class Output(FileCommand):
    def test_unwritable(self):
        self.refuses("cannot write 'none/out': No such file", "build", "good.mlir", "-o", "none/out")
        self.refuses("cannot write '.': Is a directory", "build", "good.mlir", "-o", ".")

    def test_input_is_kept(self):
        self.refuses("would replace the input", "build", "good.mlir", "--emit=llvm", "-o", "./good.mlir")
        self.assertEqual(Path("good.mlir").read_text(), GOOD)
        Path("in.mlir").write_text(GOOD.replace("()", "() -> i32").replace("return", "return %x : i32"))
        self.refuses("would replace the input", "run", "in.mlir", "--output", "in.mlir")
        self.refuses("name the same file", "build", "good.mlir", "-o", "out.o", "--header", "out.o")

    def test_full(self):
        self.refuses("No space left", "build", "good.mlir", "--emit=asm", "-o", "/dev/full")
        Path("out.o").write_text("old")
        self.refuses("cannot write 'out.o': File too large", "build", "good.mlir", "-o", "out.o", file_bytes=100)
        self.assertEqual(Path("out.o").read_text(), "old")
        self.assertEqual(sorted(os.listdir()), ["good.mlir", "out.o"])

    def test_interrupted(self):
        Path("out").write_text("old")
        Path("scratch").mkdir()
        Path("cc").write_text("#!/bin/sh\ntouch linking\nexec sleep 60\n")
        Path("cc").chmod(0o755)
        env = {**os.environ, "PATH": f"{Path.cwd()}:{os.environ['PATH']}", "TMPDIR": "scratch"}
        with subprocess.Popen(["tenure", "build", "good.mlir", "-o", "out"], env=env,
                              start_new_session=True) as build:
            while not Path("linking").exists() and build.poll() is None:
                time.sleep(0.01)
            os.killpg(build.pid, signal.SIGTERM)
        self.assertEqual(build.returncode, -signal.SIGTERM)
        self.assertEqual((Path("out").read_text(), os.listdir("scratch")), ("old", []))

    def test_names_are_data(self):
        for name in ("a b", "it's \"q\"", "-x", "$(touch y);", "100%", "@good"):
            self.runs(GOOD.encode(), name + ".mlir")
            done = self.tenure("build", f"-o={name}", "--", name + ".mlir")
            self.assertEqual(done.returncode, 0, done.stderr)
            self.assertEqual(subprocess.check_output([Path(name).resolve()]), b"42\n")


if __name__ == "__main__":
    unittest.main()
