"""Seeded programs of loop nests with no undefined behaviour. Each prints checksums of its arrays."""
import random
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Callable, Iterator, Optional

MAX_TRIPS = 3 * 10 ** 7  # A stage that may take more is not repeated, since the unoptimised program has to run too.


@dataclass(frozen=True)
class Extent:
    """`scale` times one of the kernel's sizes, plus `pad`."""
    size: int
    scale: int = 1
    pad: int = 0


@dataclass
class Array:
    name: str
    dims: list[Extent]
    type: str


@dataclass
class Loop:
    """A variable that stays in [low, extent); `size` -1 makes the extent a constant."""
    name: str
    low: int
    extent: Extent


@dataclass
class Kernel:
    """Writes one function. Every element of an array is written before it is read."""
    rng: random.Random
    name: str
    lines: list[str] = field(default_factory=list)
    arrays: list[Array] = field(default_factory=list)
    count: int = 0
    repeats: int = 1  # How often the loops over time steps run the current stage.
    wild: str = "0"  # In a loop that never runs: a huge term, which spoils what is moved out of that loop.

    def __post_init__(self) -> None:
        rng = self.rng
        self.element = rng.choice(["f32", "f32", "f32", "f64", "f64", "i32", "i64", "i16", "i8", "f16", "bf16"])
        large = rng.random() < 0.2
        self.sizes = [rng.choice([96, 131, 200] if large else [1, 2, 3, 7, 8, 9, 16, 17, 24, 33, 50])
                      for _ in range(rng.choice([1, 2, 2, 3]))]
        self.is_dynamic = [rng.random() < 0.4 for _ in self.sizes]
        self.max_rank = 2 if large else 3
        self.is_plain = rng.random() < 0.4  # Mostly whole-array nests, which fuse deeply.
        self.style = "affine"
        self.shape = self.random_dims()

    def emit(self, line: str) -> None:
        self.lines.append(line)

    def value(self, text: str) -> str:
        name = self.fresh()
        self.emit(f"{name} = {text}")
        return name

    def fresh(self) -> str:
        self.count += 1
        return f"%v{self.count}"

    def chance(self, share: float) -> bool:
        return self.rng.random() < (share / 4 if self.is_plain else share)

    # Sizes and subscripts are affine expressions over the names of loops and sizes.

    def length(self, extent: Extent) -> int:
        return extent.pad + (extent.scale * self.sizes[extent.size] if extent.size >= 0 else 0)

    def bound(self, extent: Extent) -> str:
        if extent.size >= 0 and self.is_dynamic[extent.size]:
            return f"%s{extent.size} * {extent.scale} + {extent.pad}"
        return str(self.length(extent))

    def as_map(self, results: list[str]) -> str:
        """An affine map applied to the names in `results`."""
        words = [result.replace("(", " ( ").replace(")", " ) ").split() for result in results]
        names = sorted({word for result in words for word in result if word[0] == "%"})
        dims, symbols = [n for n in names if n[1] != "s"], [n for n in names if n[1] == "s"]
        body = ", ".join(" ".join(result) for result in words).replace("%", "")
        head = f"({', '.join(dims)})[{', '.join(symbols)}]"
        return f"affine_map<{head.replace('%', '')} -> ({body})>{head}"

    def index(self, expr: str) -> str:
        return self.value(f"affine.apply {self.as_map([expr])}")

    def type_of(self, dims: list[Extent]) -> str:
        shape = "".join(f"{self.length(d)}x" if "%" not in self.bound(d) else "?x" for d in dims)
        return f"memref<{shape}{self.element}>"

    def random_dims(self) -> list[Extent]:
        rng = self.rng
        rank = rng.choice([0] * self.chance(0.2) + [1, 2, 2, 2, self.max_rank])
        return [Extent(rng.randrange(len(self.sizes)), 1 + self.chance(0.1), rng.choice([0, 0, 0, 1, 2, 4]))
                for _ in range(rank)]

    def subscript(self, dim: Extent, loops: list[Loop], preferred: Optional[Loop]) -> str:
        rng = self.rng
        fitting = [loop for loop in loops if loop.extent.size == dim.size]
        if not fitting or self.chance(0.03):
            return str(rng.randrange(dim.scale + dim.pad))
        loop = preferred if preferred in fitting and not self.chance(0.2) else rng.choice(fitting)
        name, low, room = loop.name, loop.low, dim.pad - loop.extent.pad
        if dim.scale > loop.extent.scale:
            name, low, room = f"{name} * 2", 2 * low, dim.pad - 2 * loop.extent.pad + 1
        elif dim.scale < loop.extent.scale:
            name, low, room = f"{name} floordiv 2", low // 2, dim.pad - (loop.extent.pad + 1) // 2
        if room < -low:
            return "0"
        for window in loops:
            if window.extent.size < 0 and window.extent.pad - 1 <= room + low and rng.random() < 0.7:
                name, room = f"{name} + {window.name}", room - window.extent.pad + 1
        expr = f"{name} + {rng.choice([rng.randint(-low, room), min(room, 0)])}"
        return f"{self.bound(dim)} - 1 - ({expr})" if self.chance(0.04) else expr

    def subscripts(self, array: Array, loops: list[Loop]) -> list[str]:
        sized = [loop for loop in loops if loop.extent.size >= 0]
        if len(sized) > len(array.dims) and self.rng.random() < 0.7:
            sized.pop(self.rng.randrange(len(sized)))
        preferred: list[Optional[Loop]] = [*[None] * len(array.dims), *sized][-len(array.dims):]
        return [self.subscript(dim, loops, loop) for dim, loop in zip(array.dims, preferred)]

    def place(self, array: Array, subscripts: list[str]) -> str:
        subscripts = [f"{first} + {self.wild}" for first in subscripts[:1]] + subscripts[1:]
        return f"{array.name}[{', '.join(self.index(s) for s in subscripts)}] : {array.type}"

    def load(self, array: Array, subscripts: list[str]) -> str:
        return self.value(f"{self.dialect()}.load {self.place(array, subscripts)}")

    def store(self, value: str, array: Array, subscripts: list[str]) -> None:
        self.emit(f"{self.dialect()}.store {value}, {self.place(array, subscripts)}")

    def dialect(self) -> str:
        return "affine" if self.style == "affine" else "memref"

    # Values.

    def combine(self, left: str, right: str) -> str:
        floats, integers = ["addf", "addf", "subf", "mulf", "maximumf"], ["addi", "subi", "muli", "xori", "maxsi"]
        op = self.rng.choice(floats if "f" in self.element else integers)
        return self.value(f"arith.{op} {left}, {right} : {self.element}")

    def constant(self) -> str:
        number = self.rng.choice([0.25, -0.5, 0.3] if "f" in self.element else [3, -5, 7])
        return self.value(f"arith.constant {number} : {self.element}")

    def convert(self, index: str) -> str:
        if self.element[0] == "i":
            return self.value(f"arith.index_cast {index} : index to {self.element}")
        whole = self.value(f"arith.index_cast {index} : index to i32")
        return self.value(f"arith.sitofp {whole} : i32 to {self.element}")

    def source(self) -> Array:
        return self.rng.choice(self.arrays[-2:] if self.rng.random() < 0.7 else self.arrays)

    def gather(self, array: Array, loops: list[Loop]) -> str:
        """A load whose first subscript is not affine."""
        at = [self.index(s) for s in self.subscripts(array, loops)]
        square = self.value(f"arith.muli {loops[-1].name}, {loops[-1].name} : index")
        at[0] = self.value(f"arith.remui {square}, {self.index(self.bound(array.dims[0]))} : index")
        return self.value(f"memref.load {array.name}[{', '.join(at)}] : {array.type}")

    def expression(self, loops: list[Loop]) -> str:
        terms = []
        array = self.source()
        for _ in range(self.rng.choice([1, 1, 2, 2, 3])):
            array = array if self.rng.random() < 0.4 else self.source()
            terms.append(self.gather(array, loops) if loops and array.dims and self.chance(0.02)
                         else self.load(array, self.subscripts(array, loops)))
        if loops and self.chance(0.15):
            terms.append(self.convert(self.rng.choice(loops).name))
        if self.rng.random() < 0.4:
            terms.append(self.constant())
        result = terms[0]
        for term in terms[1:]:
            result = self.combine(result, term)
        return result

    # Loops.

    def open(self, loop: Loop, outer: list[Loop], is_whole: bool, carried: str = "") -> int:
        """Starts a loop and returns the number of blocks to close."""
        lows, highs, step = [str(loop.low)], [self.bound(loop.extent)], 1
        blocks = 1
        if not is_whole and self.chance(0.1):
            step = self.rng.choice([2, 3])
        elif not is_whole and outer and self.chance(0.15):
            self.rng.choice([lows, highs]).append(f"{self.rng.choice(outer).name} + 1")
        elif not carried and self.chance(0.05):
            tile, width, blocks = self.fresh(), self.rng.choice([4, 16]), 2
            self.header(tile, lows, highs, width, "")
            lows, highs = [tile], highs + [f"{tile} + {width}"]
        self.header(loop.name, lows, highs, step, carried)
        return blocks

    def header(self, name: str, lows: list[str], highs: list[str], step: int, carried: str) -> None:
        result, _, rest = carried.partition("|")
        if self.style == "affine":
            self.emit(f"{result}affine.for {name} = max {self.as_map(lows)} to min {self.as_map(highs)} "
                      f"step {step} {rest} {{")
        else:
            low, high = self.value(f"affine.max {self.as_map(lows)}"), self.value(f"affine.min {self.as_map(highs)}")
            self.emit(f"{result}scf.for {name} = {low} to {high} step {self.index(str(step))} {rest} {{")

    def nested(self, loops: list[Loop], outer: list[Loop], is_whole: bool, body: Callable[[], None]) -> None:
        blocks = sum(self.open(loop, outer + loops[:k], is_whole) for k, loop in enumerate(loops))
        body()
        self.emit("}" * blocks)

    @contextmanager
    def maybe_empty(self, loop: Loop) -> Iterator[None]:
        """Sometimes leaves `loop` no trips, in a way that shows only at run time."""
        outer, size = self.wild, self.rng.randrange(len(self.sizes))
        if self.is_dynamic[size] and self.rng.random() < 0.3:
            loop.extent = Extent(size, 1, -self.sizes[size] - self.rng.choice([0, 0, 3]))
            self.wild = f"%s{size} * {1 << 28}"
        yield
        self.wild = outer

    def reduction_loops(self, depth: int) -> list[Loop]:
        rng = self.rng
        if rng.random() < 0.4 or depth > self.max_rank:
            return [Loop(self.fresh(), 0, Extent(-1, 0, rng.choice([2, 3]))) for _ in range(rng.choice([1, 2]))]
        return [Loop(self.fresh(), 0, Extent(rng.choice(self.source().dims or [Extent(0)]).size))]

    def accumulate(self, target: Array, at: list[str], loops: list[Loop]) -> None:
        term = self.expression(loops)
        total = self.combine(self.load(target, at), term)
        self.store(self.combine(total, term) if self.chance(0.1) else total, target, at)

    def carried_total(self, loops: list[Loop]) -> str:
        inner, result, total = self.reduction_loops(len(loops))[0], self.fresh(), self.fresh()
        self.open(inner, loops, False, f"{result} = |iter_args({total} = {self.constant()}) -> {self.element}")
        added = self.combine(total, self.expression(loops + [inner]))
        self.emit(f"{self.style}.yield {added} : {self.element} }}")
        return result

    def assign(self, target: Array, at: list[str], loops: list[Loop], is_whole: bool) -> None:
        """The body of a nest, which sets one element."""
        roll = self.rng.random()
        if roll < 0.1:
            self.store(self.carried_total(loops), target, at)
        elif roll < 0.3:
            self.store(self.constant(), target, at)
            inner = self.reduction_loops(len(loops))
            with self.maybe_empty(inner[0]):
                self.nested(inner, loops, False, lambda: self.accumulate(target, at, loops + inner))
        elif loops and self.style == "affine" and self.chance(0.2):
            name = self.rng.choice(loops).name
            test = self.rng.choice(["d - 2 >= 0", "d mod 3 == 0", "d - 1 >= 0, 20 - d >= 0"])
            self.emit(f"affine.if affine_set<(d) : ({test})>({name}) {{")
            self.store(self.expression(loops), target, at)
            if is_whole or self.rng.random() < 0.5:
                self.emit("} else {")
                self.store(self.expression(loops), target, at)
            self.emit("}")
        else:
            value = self.expression(loops)
            self.store(value, target, at)
            if self.chance(0.15):
                other = self.source()
                self.store(self.combine(value, self.constant()), other, self.subscripts(other, loops))

    def nest(self, target: Array, is_whole: bool) -> None:
        rng = self.rng
        loops = [Loop(self.fresh(), 0 if is_whole else rng.choice([0, 0, 1]),
                      dim if is_whole else Extent(dim.size, dim.scale, rng.choice([dim.pad, dim.pad, 0, -1])))
                 for dim in target.dims]
        at = [loop.name for loop in loops]
        if not is_whole and rng.random() < 0.5:
            inner = self.reduction_loops(len(loops))
            order = loops + inner
            if rng.random() < 0.5:
                rng.shuffle(order)
            with self.maybe_empty(inner[0]):
                self.nested(order, [], False, lambda: self.accumulate(target, at, loops + inner))
            return
        order = rng.sample(loops, len(loops)) if self.chance(0.15) else loops
        self.nested(order, [], is_whole, lambda: self.assign(target, at, loops, is_whole))

    def view(self, array: Array, dims: list[Extent]) -> Optional[tuple[str, str]]:
        """A part of `array` with the shape `dims`."""
        if not dims or len(dims) != len(array.dims) or any(
                (a.size, a.scale) != (b.size, b.scale) or a.pad < b.pad for a, b in zip(array.dims, dims)):
            return None
        offsets = [self.index(str(self.rng.randint(0, a.pad - b.pad))) for a, b in zip(array.dims, dims)]
        sizes = [self.index(self.bound(dim)) for dim in dims]
        ones = [self.index("1") for _ in dims]
        kind = f"memref<{'?x' * len(dims)}{self.element}, strided<[{', '.join('?' * len(dims))}], offset: ?>>"
        lists = " ".join(f"[{', '.join(part)}]" for part in (offsets, sizes, ones))
        return self.value(f"memref.subview {array.name}{lists} : {array.type} to {kind}"), kind

    def structured(self, target: Array) -> bool:
        """Sets all of `target` with a copy or a linalg op, if some array fits."""
        views = [view for array in self.arrays[-3:] if array is not target and not array.name.startswith("%a")
                 for view in [self.view(array, target.dims)] if view]
        if not views:
            return False
        if self.rng.random() < 0.3:
            self.emit(f"memref.copy {views[-1][0]}, {target.name} : {views[-1][1]} to {target.type}")
            return True
        names = ", ".join(f"d{k}" for k in range(len(target.dims)))
        maps = ", ".join([f"affine_map<({names}) -> ({names})>"] * 3)
        kinds = ", ".join(['"parallel"'] * len(target.dims))
        arguments = [self.fresh() for _ in range(3)]
        self.emit(f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}} "
                  f"ins({views[0][0]}, {views[-1][0]} : {views[0][1]}, {views[-1][1]}) "
                  f"outs({target.name} : {target.type}) {{")
        self.emit(f"^bb0({', '.join(f'{name}: {self.element}' for name in arguments)}):")
        self.emit(f"linalg.yield {self.combine(*arguments[:2])} : {self.element} }}")
        return True

    def allocate(self, dims: list[Extent]) -> Array:
        sizes = [self.index(f"{self.bound(dim)} - {self.wild}") for dim in dims if "%" in self.bound(dim)]
        kind = self.type_of(dims)
        return Array(self.value(f"memref.alloc({', '.join(sizes)}) : {kind}"), dims, kind)

    def next_dims(self) -> list[Extent]:
        roll, dims = self.rng.random(), self.arrays[-1].dims if self.arrays else self.shape
        if roll < 0.3:
            return [Extent(dim.size, dim.scale, max(0, dim.pad - self.rng.choice([0, 1, 2]))) for dim in dims]
        return dims if roll < 0.6 else self.shape if roll < 0.8 else dims[:-1] if roll < 0.9 else self.random_dims()

    def stage(self, floor: int) -> None:
        """Adds one nest or other op. Arrays from `floor` on belong to this block."""
        rng = self.rng
        self.style = rng.choice(["affine", "affine", "affine", "scf"])
        roll, trips = rng.random(), max(self.sizes) ** (self.max_rank + 1)
        if self.chance(0.08):
            self.checksum(rng.choice(self.arrays))
        elif self.chance(0.08) and len(self.arrays) > floor:
            array = self.arrays.pop(rng.randrange(floor, len(self.arrays)))
            self.emit(f"memref.dealloc {array.name} : {array.type}")
        elif roll < 0.07 and len(self.lines) < 300 and self.repeats * trips < MAX_TRIPS:
            self.time_steps()
        elif roll < 0.3:
            self.nest(self.source(), rng.random() < 0.4)
        else:
            array = self.allocate(self.next_dims())
            if rng.random() < 0.7 or not self.structured(array):
                self.nest(array, True)
            self.arrays.append(array)

    def time_steps(self) -> None:
        rng = self.rng
        known, steps = len(self.arrays), rng.choice([2, 5, 9])
        loop = Loop(self.fresh(), 0, Extent(-1, 0, steps))
        self.repeats *= steps
        with self.maybe_empty(loop):
            self.header(loop.name, ["0"], [self.bound(loop.extent)], 1, "")
            for _ in range(rng.randint(0, 2)):
                self.stage(known)
            for array in rng.choices(self.arrays[:known], k=rng.randint(1, 2)):
                self.nest(array, False)
            self.emit("}")
        del self.arrays[known:]
        self.repeats //= steps

    def flatten(self, array: Array) -> str:
        size = self.index("1")
        for dim in array.dims:
            size = self.value(f"arith.muli {size}, {self.index(self.bound(dim))} : index")
        return self.value(f"memref.reinterpret_cast {array.name} to offset: [0], sizes: [{size}], strides: [1] "
                          f": {array.type} to memref<?x{self.element}>")

    def checksum(self, array: Array) -> None:
        self.emit(f"func.call @show_{self.element}({self.flatten(array)}) : (memref<?x{self.element}>) -> ()")

    def write(self) -> str:
        """The kernel and a caller, which may pass one buffer twice."""
        rng = self.rng
        for k in range(rng.randint(2, 4)):
            dims = [Extent(d.size, d.scale, d.pad + rng.choice([0, 2])) for d in self.shape] if k == 0 else \
                self.next_dims()
            self.arrays.append(Array(f"%a{k}", dims, self.type_of(dims)))
        arguments, outputs = list(self.arrays), self.arrays[1:][-2:]
        self.arrays.reverse()
        for _ in range(rng.randint(2, 8)):
            self.stage(len(arguments))
        for array in outputs:
            self.nest(array, rng.random() < 0.7)
        sizes = [f"%s{k}" for k in range(len(self.sizes))]
        types = ["index"] * len(sizes) + [array.type for array in arguments]
        parameters = ", ".join(f"{n}: {t}" for n, t in zip(sizes + [array.name for array in arguments], types))
        self.lines = [f"func.func @{self.name}({parameters}) {{", *self.lines, "return }",
                      f"func.func @run_{self.name}() {{"]
        self.lines += [f"{name} = arith.constant {size} : index" for name, size in zip(sizes, self.sizes)]
        passed: list[Array] = []
        for array in arguments:
            twins = [other for other in passed if other.dims == array.dims]
            passed.append(twins[0] if twins and self.chance(0.2) else self.allocate(array.dims))
            self.emit(f"func.call @fill_{self.element}({self.flatten(passed[-1])}, {self.index(str(self.count))}) "
                      f": (memref<?x{self.element}>, index) -> ()")
        self.emit(f"func.call @{self.name}({', '.join(sizes + [array.name for array in passed])}) "
                  f": ({', '.join(types)}) -> ()")
        for array in passed:
            self.checksum(array)
        return "\n".join(self.lines + ["return }", ""])


def helpers(element: str) -> str:
    """Functions that fill an array with noise and print its checksum. All NaNs count alike."""
    kind, raw = f"memref<?x{element}>", "i" + element.lstrip("bfi")
    if "f" in element:
        make = f"""%whole = arith.sitofp %noise : i64 to {element}
                   %unit = arith.constant 0.003 : {element}
                   %value = arith.mulf %whole, %unit : {element}"""
        bits = f"""%zero = arith.constant 0.0 : {element}
                   %nan = arith.cmpf uno, %value, %zero : {element}
                   %clean = arith.select %nan, %zero, %value : {element}
                   %raw = arith.bitcast %clean : {element} to {raw}"""
    else:
        make = f"""%small = arith.index_cast %noise : i64 to index
                   %value = arith.index_cast %small : index to {element}"""
        bits = f"%raw = arith.bitcast %value : {element} to {element}"
    start = f"""%c0 = arith.constant 0 : index
                %c1 = arith.constant 1 : index
                %odd = arith.constant 6364136223846793005 : i64
                %n = memref.dim %m, %c0 : {kind}"""
    return f"""
        func.func @fill_{element}(%m: {kind}, %seed: index) {{ {start}
          %first = arith.index_cast %seed : index to i64
          %shift = arith.constant 54 : i64
          scf.for %i = %c0 to %n step %c1 iter_args(%state = %first) -> i64 {{
            %product = arith.muli %state, %odd : i64
            %next = arith.addi %product, %odd : i64
            %noise = arith.shrsi %next, %shift : i64
            {make}
            memref.store %value, %m[%i] : {kind}
            scf.yield %next : i64 }}
          return }}
        func.func @show_{element}(%m: {kind}) {{ {start}
          %sum = scf.for %i = %c0 to %n step %c1 iter_args(%state = %odd) -> i64 {{
            %value = memref.load %m[%i] : {kind}
            {bits}
            %index = arith.index_cast %raw : {raw} to index
            %wide = arith.index_cast %index : index to i64
            %product = arith.muli %state, %odd : i64
            %next = arith.addi %product, %wide : i64
            scf.yield %next : i64 }}
          vector.print %sum : i64
          return }}
        """


def generate(seed: int) -> str:
    kernel = Kernel(random.Random(seed), "kernel")
    return helpers(kernel.element) + kernel.write() + \
        "func.func @main() {\nfunc.call @run_kernel() : () -> ()\nreturn }\n"
