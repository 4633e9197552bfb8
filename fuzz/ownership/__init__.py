"""Random programs that pass buffers through control flow, calls and tasks, and what they print."""
import random
from dataclasses import dataclass
from typing import Any

from . import buffers, control, tasks
from .builder import (BOX, BUFFER, MULTIPLIER, TOKEN, VALUE, Builder, Function, Scope, commas,
                      declare)
from .machine import Env, Statement, TooLong, Undefined

PRELUDE = """\
memref.global "private" @shared : memref<2xi64> = dense<7>
llvm.mlir.global private constant @format("%lu\\0A\\00")
llvm.func @printf(!llvm.ptr, ...) -> i32
func.func private @usleep(i32) -> i32
func.func private @observe(%value: i64) {
  %format = llvm.mlir.addressof @format : !llvm.ptr
  %0 = llvm.call @printf(%format, %value) vararg(!llvm.func<i32 (ptr, ...)>)
      : (!llvm.ptr, i64) -> i32
  return
}"""
NUMBERS = {"%zero": 0, "%one": 1, "%eight": 8, "%multiplier": MULTIPLIER}
CONSTANTS = [
    *(f"{name} = arith.constant {value} : i64" for name, value in NUMBERS.items()),
    *(f"%c{value} = arith.constant {value} : index" for value in (0, 1, 2, 16)),
    "%pause = arith.constant 100 : i32",
    "%deeper = arith.subi %depth, %one : i64",
    "%may_call = arith.cmpi ne, %depth, %zero : i64",
]


@dataclass
class Program:
    text: str
    # In sorted order, since tasks print in any.
    output: list[int]


def choose_features(rng: random.Random, has_frees: bool) -> Builder:
    """Each program uses only some features, so that the simpler regimes are tested too."""
    has_boxes, has_tasks = rng.random() < 0.2, rng.random() < 0.45
    b = Builder(rng, [BOX] * has_boxes + [TOKEN, VALUE] * has_tasks)
    b.makers = {BUFFER: buffers.allocate, BOX: buffers.make_box, TOKEN: tasks.first_task,
                VALUE: tasks.first_task}
    b.simple += [buffers.allocate, buffers.observe] * 3 + [buffers.write]
    b.simple += [generator for generator in (
        buffers.get_global, buffers.view, buffers.clone, buffers.select,
        *[buffers.free, buffers.free, buffers.reallocate] * has_frees, control.call, control.call)
        if rng.random() < 0.6]
    b.compound = [generator for generator in (
        control.switch, control.switch, control.loop, control.loop, control.region,
        control.reduction) if rng.random() < 0.7]
    if has_boxes:
        b.simple += [buffers.make_box, buffers.put, buffers.take, buffers.take, buffers.copy_box]
    if has_tasks:
        b.simple += [tasks.wait] * 3 + [tasks.check] * (rng.random() < 0.4)
        b.compound += [tasks.execute] * 4 + [tasks.group]
    return b


def declare_function(b: Builder, name: str) -> Function:
    if b.functions and b.rng.random() < 0.3:
        twin = b.functions[-1]
        return Function(name, twin.parameters, twin.results, twin.is_async)
    if VALUE in b.types and b.rng.random() < 0.3:
        return Function(name, b.some_types(), [VALUE], True)
    is_helper = bool(b.functions) and VALUE in b.types and b.rng.random() < 0.4
    return Function(name, b.some_types(), b.some_types(), False, is_helper)


def define_function(b: Builder, function: Function, visibility: str) -> Statement:
    scope = Scope([], "%seed", in_task=function.is_async or function.is_helper)
    parameters = b.add(scope, function.parameters)
    start = b.sequence([b.makers[kind](b, scope) for kind in [BUFFER, *b.types]
                        if all(other != kind for _, other in scope.values)])
    results = [BUFFER] if function.is_async else function.results
    terminator = "async.return" if function.is_async else "func.return"
    if b.rng.random() < 0.4:
        body = control.graph(b, scope, results, terminator)
    else:
        body = b.body(scope, results, terminator)

    def run(arguments: list[Any]) -> Any:
        env: Env = {**NUMBERS, **dict(zip(["%seed", "%depth", *parameters], arguments))}
        start.run(env)
        return body.run(env)

    function.run = run
    if function.is_async:
        function.run = lambda arguments: [b.machine.spawn(lambda: run(arguments)[0])]
    signature = declare(zip(["%seed", "%depth", *parameters], ["i64", "i64", *function.parameters]))
    return Statement([
        f"{'async' if function.is_async else 'func'}.func {visibility} @{function.name}"
        f"({signature}) -> ({commas(function.results)}) {{", *CONSTANTS, start, body, "}",
    ], lambda env: None)


def attempt(rng: random.Random, has_frees: bool) -> Program:
    b = choose_features(rng, has_frees)
    for number in range(rng.randint(1, 4)):
        b.functions.append(declare_function(b, f"f{number}"))
    has_public = rng.random() < 0.3
    definitions = [define_function(b, function, "" if has_public else "private")
                   for function in b.functions]
    b.simple += [control.call] * 6
    top = Function("top", [], [], False)
    definitions.append(define_function(b, top, "private"))
    seeds = [rng.getrandbits(63) for _ in range(6)]
    while True:
        b.machine.reset()
        try:
            for seed in seeds:
                top.run([seed, 2])
            break
        except Undefined as undefined:
            undefined.culprit.withdraw()
    # Nothing shows that a free which never runs is right.
    for free in b.frees:
        if free.fallback and free not in b.machine.frees_run:
            free.withdraw()
    main = ["func.func @main() {", "%depth = arith.constant 2 : i64"]
    for number, seed in enumerate(seeds):
        main += [f"%seed{number} = arith.constant {seed} : i64",
                 f"func.call @top(%seed{number}, %depth) : (i64, i64) -> ()"]
    lines = [PRELUDE, *(line for each in definitions for line in each.lines()), *main, "return", "}"]
    return Program("\n".join(lines) + "\n", sorted(b.machine.output))


def generate(seed: int, has_frees: bool) -> Program:
    rng = random.Random(seed)
    while True:
        try:
            program = attempt(rng, has_frees)
        except TooLong:
            continue
        if len(program.output) >= 10:
            return program
