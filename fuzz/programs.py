"""The program of each seed. None has undefined behaviour, or an input that is one constant."""
from dataclasses import dataclass
from typing import Optional

import buffer_programs
import nest_programs
import ownership

# Seeds take these kinds in turn. The length is prime to the number of routes of each kind.
KINDS = ["nests", "ownership", "nests", "ownership", "nests", "ownership", "buffers"]
# Prints how many handles, holds and frames are left once every task has ended.
MAIN_WITH_TASKS = """\
func.func private @tenureFinish() -> i32
func.func private @tenureLiveObjectCount() -> i64
func.func @main() {
  call @program() : () -> ()
  %status = call @tenureFinish() : () -> i32
  %live = call @tenureLiveObjectCount() : () -> i64
  vector.print str "objects: "
  vector.print %live : i64
  return
}
"""


@dataclass
class Program:
    kind: str
    text: str
    # The lines that it prints, in any order, if the generator knows them.
    output: Optional[list[str]] = None


def generate(seed: int, kind: Optional[str] = None, has_frees: bool = True) -> Program:
    kind = kind or KINDS[seed % len(KINDS)]
    if kind == "nests":
        program = Program(kind, nest_programs.generate(seed))
    elif kind == "buffers":
        program = Program(kind, buffer_programs.Generator(seed).program())
    else:
        modelled = ownership.generate(seed, has_frees)
        program = Program(kind, modelled.text, [str(line) for line in modelled.output])
    if "async." in program.text:
        program.text = program.text.replace(" @main(", " @program(") + MAIN_WITH_TASKS
    return program
