"""Seeded programs that pass buffers through loops, branches, calls and tasks.

The programs have no undefined behaviour and free nothing. Sizes, trip counts and conditions come
from a global, so no pass can fold them away.
"""
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass


@dataclass(frozen=True)
class Shape:
    """Every dimension has `extent` elements: a number, or the name of an index."""
    rank: int
    extent: str

    @property
    def is_dynamic(self) -> bool:
        return self.extent.startswith("%")

    @property
    def dims(self) -> str:
        return ("?x" if self.is_dynamic else f"{self.extent}x") * self.rank

    @property
    def type(self) -> str:
        return f"memref<{self.dims}i32>"


@dataclass(frozen=True)
class Buffer:
    name: str
    shape: Shape
    writable: bool = True


SHAPES = [Shape(1, "6"), Shape(1, "9000"), Shape(2, "90"), Shape(1, "%long"), Shape(2, "%side")]
# Loaded into %v0, %v1... of each function.
OPAQUE = [0, 1, 2, 3, 7000, 70]
MAX_DEPTH = 3


@dataclass(frozen=True)
class Function:
    name: str
    arguments: list[Shape]
    results: list[Shape]


def types(buffers: list[Buffer]) -> str:
    return ", ".join(buffer.shape.type for buffer in buffers)


def names(buffers: list[Buffer]) -> str:
    return ", ".join(buffer.name for buffer in buffers)


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.shapes = self.random.sample(SHAPES, self.random.choice([1, 1, 2]))
        self.has_tasks = self.random.random() < 0.2
        self.lines: list[str] = []
        self.count = 0
        self.depth = 0
        self.in_task = False
        self.visible: list[Buffer] = []
        self.functions: list[Function] = []

    # ---- Text ----

    def name(self) -> str:
        self.count += 1
        return f"%x{self.count}"

    def emit(self, text: str) -> None:
        self.lines.append(text)

    def value(self, text: str) -> str:
        name = self.name()
        self.emit(f"{name} = {text}")
        return name

    def define(self, shapes: list[Shape], text: str, more: int = 0) -> list[Buffer]:
        """Emits an op whose results are `more` scalars after buffers of these shapes."""
        results = [self.name() for _ in range(len(shapes) + more)]
        self.emit(f"{', '.join(results)} = {text}" if results else text)
        return [Buffer(name, shape) for name, shape in zip(results, shapes)]

    @contextmanager
    def scope(self, arguments: list[Buffer]) -> Iterator[None]:
        outer, self.visible = self.visible, self.visible + arguments
        self.depth += 1
        yield
        self.depth -= 1
        self.visible = outer

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def trips(self) -> str:
        return self.random.choice(["%v0", "%v1", "%v2", "%v3", "%c2", "%c3"])

    def condition(self) -> str:
        return self.value(f"arith.cmpi ult, {self.trips()}, {self.trips()} : index")

    # ---- Buffers ----

    def pick(self, shape: Shape | None = None, writable: bool = False) -> Buffer:
        """Prefers a recent buffer, so that chains form."""
        shape = shape or self.random.choice(self.shapes)
        found = [b for b in self.visible if b.shape == shape and (b.writable or not writable)]
        if not found:
            return self.produce(shape, [])
        return found[-1 - min(int(self.random.expovariate(0.8)), len(found) - 1)]

    def allocate(self, shape: Shape, model: Buffer | None) -> Buffer:
        sizes = [shape.extent] * shape.rank if shape.is_dynamic else []
        if sizes and model and self.chance(0.3):
            sizes = [self.value(f"memref.dim {model.name}, %c{d} : {shape.type}") for d in range(shape.rank)]
        return Buffer(self.value(f"memref.alloc({', '.join(sizes)}) : {shape.type}"), shape)

    @contextmanager
    def loops(self, shape: Shape, count: int) -> Iterator[list[str]]:
        variables = [self.name() for _ in range(count)]
        for variable in variables:
            self.emit(f"affine.for {variable} = 0 to {shape.extent} {{")
        yield variables
        self.emit("}" * count)

    def load(self, buffer: Buffer, indices: list[str], scatter: float) -> str:
        if self.chance(scatter):
            last = f"symbol({buffer.shape.extent})" if buffer.shape.is_dynamic else buffer.shape.extent
            dim = self.random.randrange(len(indices))
            other = self.random.choice([f"{last} - 1 - {indices[dim]}", "0", f"{indices[dim]} floordiv 2"])
            indices = self.random.choice([indices[::-1], indices[:dim] + [other] + indices[dim + 1:]])
        return self.value(f"affine.load {buffer.name}[{', '.join(indices)}] : {buffer.shape.type}")

    def mix(self, values: list[str]) -> str:
        total = self.value(f"arith.constant {self.random.randrange(1, 999)} : i32")
        for value in values:
            total = self.value(f"arith.addi {self.value(f'arith.muli {total}, %prime : i32')}, {value} : i32")
        return total

    def write_nest(self, target: Buffer, sources: list[Buffer]) -> None:
        """Writes all of `target`, sometimes in two sweeps over each row."""
        shape, loaded = target.shape, sources
        with self.loops(shape, shape.rank - 1) as outer:
            for _ in range(self.random.choice([1, 1, 1, 2])):
                with self.loops(shape, 1) as inner:
                    indices = outer + inner
                    values = [self.load(source, indices, 0.15) for source in loaded]
                    values += [self.value(f"arith.index_cast {i} : index to i32") for i in indices]
                    element = f"{target.name}[{', '.join(indices)}]"
                    self.emit(f"affine.store {self.mix(values)}, {element} : {shape.type}")
                loaded = self.random.sample(sources, self.random.randint(0, len(sources)))

    def write_generic(self, target: Buffer, sources: list[Buffer]) -> None:
        dims = ["i", "j"][:target.shape.rank]
        maps = [f"affine_map<({', '.join(dims)}) -> ({', '.join(dims[::-1] if self.chance(0.2) else dims)})>"
                for _ in range(len(sources) + 1)]
        arguments = [self.name() for _ in maps]
        iterators = ", ".join(['"parallel"'] * len(dims))
        self.emit(f"linalg.generic {{indexing_maps = [{', '.join(maps)}], iterator_types = [{iterators}]}}"
                  f" ins({names(sources)} : {types(sources)}) outs({target.name} : {target.shape.type}) {{")
        self.emit(f"^bb0({', '.join(f'{name}: i32' for name in arguments)}):")
        self.emit(f"linalg.yield {self.mix(arguments[:-1])} : i32 }}")

    def copy(self, source: Buffer, target: Buffer) -> None:
        self.emit(f"memref.copy {source.name}, {target.name} : {source.shape.type} to {target.shape.type}")

    def produce(self, shape: Shape, sources: list[Buffer]) -> Buffer:
        target = self.allocate(shape, sources[0] if sources else None)
        if sources and self.chance(0.2):
            self.copy(sources[0], target)
        elif sources and self.chance(0.3):
            self.write_generic(target, sources)
        else:
            self.write_nest(target, sources)
        self.visible.append(target)
        return target

    def sources(self, shape: Shape) -> list[Buffer]:
        return [self.pick(shape) for _ in range(self.random.choice([1, 1, 2]))]

    def checksum(self, buffer: Buffer) -> None:
        self.emit("affine.store %prime, %sum[] : memref<i32>")
        with self.loops(buffer.shape, buffer.shape.rank) as indices:
            total = self.mix([self.value("affine.load %sum[] : memref<i32>"), self.load(buffer, indices, 0)])
            self.emit(f"affine.store {total}, %sum[] : memref<i32>")
        self.emit(f"vector.print {self.value('affine.load %sum[] : memref<i32>')} : i32")

    # ---- Statements ----

    def temporary(self) -> None:
        shape = self.random.choice(self.shapes)
        self.produce(shape, self.sources(shape))

    def overwrite(self) -> None:
        target = self.pick(writable=True)
        if self.chance(0.5):
            self.write_nest(target, self.sources(target.shape))
        else:  # A fresh source, since a copy between overlapping buffers is undefined.
            self.copy(self.produce(target.shape, self.sources(target.shape)), target)

    def observe(self) -> None:
        if not self.in_task:
            self.checksum(self.pick())

    def alias(self) -> None:
        first = self.pick()
        shape, second = first.shape, self.pick(first.shape)
        if self.chance(0.5):
            name = self.value(f"arith.select {self.condition()}, {first.name}, {second.name} : {shape.type}")
        else:
            unranked = self.value(f"memref.cast {first.name} : {shape.type} to memref<*xi32>")
            name = self.value(f"memref.cast {unranked} : memref<*xi32> to {shape.type}")
        self.visible.append(Buffer(name, shape, first.writable and second.writable))

    def finish(self, terminator: str, results: list[Buffer], more: str = "") -> None:
        operands = ", ".join(filter(None, [names(results), more]))
        operand_types = ", ".join(filter(None, [types(results), more and "index"]))
        self.emit(f"{terminator} {operands} : {operand_types} }}" if operands else f"{terminator} }}")

    def branch(self) -> None:
        shapes = self.random.choices(self.shapes, k=self.random.choice([0, 0, 1]))
        result_types = ", ".join(shape.type for shape in shapes)
        results = self.define(shapes, f"scf.if {self.condition()} -> ({result_types}) {{")
        for opening in ["", "else {"]:
            self.emit(opening)
            with self.scope([]):
                self.statements(0, 3)
                self.finish("scf.yield", [self.pick(shape, writable=True) for shape in shapes])
        self.visible += results

    def renew(self, carried: list[Buffer]) -> list[Buffer]:
        """A loop body. Mostly it makes each carried buffer anew from the old one."""
        self.statements(0, 2)
        renewed = [self.produce(old.shape, [old] + self.sources(old.shape)[1:]) if self.chance(0.75)
                   else self.pick(old.shape, writable=True) for old in carried]
        self.statements(0, 1)
        return renewed

    def twins(self, buffers: list[Buffer]) -> list[Buffer]:
        return [Buffer(self.name(), buffer.shape) for buffer in buffers]

    def inits(self, least: int) -> list[Buffer]:
        return [self.pick(writable=True) for _ in range(self.random.randint(least, 2))]

    def for_loop(self) -> None:
        inits = self.inits(0)
        carried = self.twins(inits)
        dialect = self.random.choice(["scf", "affine"])
        bounds = f"%c0 to {self.trips()} step %c1" if dialect == "scf" else f"0 to {self.trips()}"
        pairs = ", ".join(f"{old.name} = {init.name}" for old, init in zip(carried, inits))
        results = self.define([init.shape for init in inits], f"{dialect}.for {self.name()} = {bounds} "
                              + (f"iter_args({pairs}) -> ({types(inits)}) {{" if inits else "{"))
        with self.scope(carried):
            self.statements(0 if inits else 2, 2)
            self.finish(f"{dialect}.yield", self.renew(carried))
        self.visible += results

    def while_loop(self) -> None:
        inits = self.inits(1)
        before, after, counter, again = self.twins(inits), self.twins(inits), self.name(), self.name()
        pairs = "".join(f"{old.name} = {init.name}, " for old, init in zip(before, inits))
        signature = f"({types(inits)}, index)"
        results = self.define([init.shape for init in inits],
                              f"scf.while ({pairs}{counter} = %c0) : {signature} -> {signature} {{", 1)
        renews_first = self.chance(0.3)
        with self.scope(before):
            passed = self.renew(before) if renews_first else before
            self.statements(0, int(self.chance(0.2)))
            goes_on = self.value(f"arith.cmpi ult, {counter}, {self.trips()} : index")
            self.finish(f"scf.condition({goes_on})", passed, counter)
        self.emit(f"do {{ ^bb0({''.join(f'{b.name}: {b.shape.type}, ' for b in after)}{again}: index):")
        with self.scope(after):
            passed = after if renews_first else self.renew(after)
            self.finish("scf.yield", passed, self.value(f"arith.addi {again}, %c1 : index"))
        self.visible += results

    def call(self) -> None:
        if not self.functions or self.in_task:
            return
        callee = self.random.choice(self.functions)
        arguments = [self.pick(shape, writable=True) for shape in callee.arguments]
        results = ", ".join(shape.type for shape in callee.results)
        self.visible += self.define(callee.results, f"func.call @{callee.name}({names(arguments)})"
                                    f" : ({types(arguments)}) -> ({results})")

    def tasks(self) -> None:
        """Two tasks that fill a buffer each, beside a parent that only reads what they read."""
        if not self.has_tasks or self.in_task:
            return
        outer = self.visible
        self.in_task = True
        outputs = [self.allocate(self.random.choice(self.shapes), None) for _ in range(2)]
        tokens = []
        for output in outputs:
            self.visible = [Buffer(buffer.name, buffer.shape, writable=False) for buffer in self.visible]
            tokens.append(self.value("async.execute {"))
            with self.scope([]):
                self.statements(1, 3)
                self.copy(self.produce(output.shape, self.sources(output.shape)), output)
                self.finish("async.yield", [])
            self.statements(0, 2)
        for token in tokens:
            self.emit(f"async.await {token} : !async.token")
        self.in_task = False
        self.visible = outer + outputs

    def statements(self, least: int, most: int) -> None:
        kinds: list[Callable[[], None]] = [self.temporary] * 6 + [self.overwrite, self.observe] * 2
        kinds += [self.alias, self.call]
        if self.depth < MAX_DEPTH:
            kinds += [self.branch, self.for_loop, self.for_loop, self.while_loop]
        # Sizes are not affine symbols inside a task in a loop, so tasks start at the top.
        if self.depth == 1:
            kinds += [self.tasks] * 2
        for _ in range(self.random.randint(least, most)):
            self.random.choice(kinds)()

    # ---- Functions ----

    def function(self, function: Function, visibility: str) -> None:
        arguments = [Buffer(self.name(), shape) for shape in function.arguments]
        self.emit(f"func.func {visibility} @{function.name}"
                  f"({', '.join(f'{b.name}: {b.shape.type}' for b in arguments)})"
                  f" -> ({', '.join(shape.type for shape in function.results)}) {{")
        self.emit(f"%opaque = memref.get_global @opaque : memref<{len(OPAQUE)}xindex>")
        for i, name in enumerate(["%v0", "%v1", "%v2", "%v3", "%long", "%side"]):
            self.emit(f"%c{i} = arith.constant {i} : index")
            self.emit(f"{name} = memref.load %opaque[%c{i}] : memref<{len(OPAQUE)}xindex>")
        self.emit("%prime = arith.constant 31 : i32")
        self.emit("%sum = memref.alloca() : memref<i32>")
        with self.scope(arguments):
            self.statements(3, 8)
            for _ in range(2):
                self.observe()
            self.finish("return", [self.pick(shape, writable=True) for shape in function.results])
        self.functions.append(function)

    def program(self) -> str:
        self.emit(f"memref.global @opaque : memref<{len(OPAQUE)}xindex> = dense<{OPAQUE}>")
        for index in range(self.random.randint(0, 2)):
            self.function(Function(f"f{index}", self.random.choices(self.shapes, k=self.random.randint(1, 3)),
                                   self.random.choices(self.shapes, k=self.random.randint(0, 1))), "private")
        self.function(Function("main", [], []), "")
        return "\n".join(filter(None, self.lines)) + "\n"
