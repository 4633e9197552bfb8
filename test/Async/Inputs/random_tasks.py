"""Print a random async program, and CHECK lines with what it must print: random_tasks.py SEED.

The program passes handles through loops, branches, selects, calls, groups and other values, and some
of its assertions fail. Each piece is made as text and as a Python function that does the same, where a
failed value is None.
"""
import itertools
import random
import sys

VALUE = "!async.value<i64>"
BUFFER = "memref<4xi64>"
rng = random.Random(int(sys.argv[1]))
numbers = itertools.count()
async_functions, plain_functions = [], []
definitions = [f"async.func private @wrap(%a: {VALUE}) -> !async.value<{VALUE}> {{ return %a : {VALUE} }}"]


class Failed(Exception):
    pass


def fresh():
    return f"%v{next(numbers)}"


def need(value):
    if value is None:
        raise Failed
    return value


class Body:
    """A list of ops. In a task they may await and assert."""

    def __init__(self, integers, values, in_task, depth):
        self.integers, self.values = list(integers), list(values)
        self.in_task, self.depth = in_task, depth
        self.lines, self.steps = [], []

    def nested(self, integers=(), values=(), in_task=False):
        body = Body([*self.integers, *integers], [*self.values, *values], self.in_task or in_task,
                    self.depth + 1)
        return body.fill(rng.randint(1, 5) if self.depth < 2 else rng.randint(0, 2))

    def fill(self, count):
        simple = [self.compute, self.compute, self.select, self.call, self.opaque]
        if self.in_task:
            simple += [self.wait] * 5 + [self.check, self.group, self.wrap]
        structured = [self.execute] * 4 + [self.loop, self.branch, self.lend] if self.depth < 4 else []
        for _ in range(count):
            rng.choice(simple + structured)()
        return self

    def integer(self):
        return rng.choice(self.integers[-5:])

    def value(self):
        return rng.choice(self.values[-6:])

    def add(self, lines, step):
        self.lines += lines
        self.steps.append(step)

    def define(self, kinds, lines, names, compute):
        for kind, name in zip(kinds, names):
            kind.append(name)
        self.add(lines, lambda env: env.update(zip(names, compute(env))))

    def run(self, env, *results):
        for step in self.steps:
            step(env)
        return [env[name] for name in results]

    def run_task(self, env, result):
        try:
            return self.run(env, result)
        except Failed:
            return [None]

    def remainder(self, modulus):
        a, m, r = self.integer(), fresh(), fresh()
        self.add([f"{m} = arith.constant {modulus} : i64", f"{r} = arith.remui {a}, {m} : i64"],
                 lambda env: env.update({r: env[a] % modulus}))
        return r

    def condition(self, modulus):
        r, c = self.remainder(modulus), fresh()
        zero = fresh()
        self.add([f"{zero} = arith.constant 0 : i64", f"{c} = arith.cmpi ne, {r}, {zero} : i64"],
                 lambda env: env.update({c: env[r] != 0}))
        return c

    def compute(self):
        a, b, k, p, r = self.integer(), self.integer(), fresh(), fresh(), fresh()
        factor = rng.randrange(3, 1 << 40, 2)
        self.define([self.integers], [f"{k} = arith.constant {factor} : i64",
                                      f"{p} = arith.muli {a}, {k} : i64", f"{r} = arith.addi {p}, {b} : i64"],
                    [r], lambda env: [(env[a] * factor + env[b]) % 2**64])

    def opaque(self):
        """A call that the compiler knows nothing about, so the task is queued."""
        self.add([f"{fresh()} = func.call @sched_yield() : () -> i32"], lambda env: None)

    def select(self):
        c, a, b, r = self.condition(2), self.value(), self.value(), fresh()
        self.define([self.values], [f"{r} = arith.select {c}, {a}, {b} : {VALUE}"], [r],
                    lambda env: [env[a] if env[c] else env[b]])

    def call(self):
        dialect, functions = rng.choice([("async", async_functions), ("func", plain_functions)])
        if not functions:
            return
        name, function = rng.choice(functions)
        x, a, b, r = self.integer(), self.value(), self.value(), fresh()
        self.define([self.values],
                    [f"{r} = {dialect}.call {name}({x}, {a}, {b}) : (i64, {VALUE}, {VALUE}) -> {VALUE}"], [r],
                    lambda env: function(env[x], env[a], env[b]))

    def wait(self):
        a, r = self.value(), fresh()
        self.define([self.integers], [f"{r} = async.await {a} : {VALUE}"], [r], lambda env: [need(env[a])])

    def check(self):
        c = self.condition(7)
        self.add([f'cf.assert {c}, "unlucky"'], lambda env: need(env[c] or None))

    def group(self):
        members, size, group = [self.value(), self.value()], fresh(), fresh()
        self.add([f"{size} = arith.constant 2 : index", f"{group} = async.create_group {size} : !async.group",
                  *(f"{fresh()} = async.add_to_group {m}, {group} : {VALUE}" for m in members),
                  f"async.await_all {group}"], lambda env: [need(env[m]) for m in members])

    def wrap(self):
        a, outer, r = self.value(), fresh(), fresh()
        self.define([self.values], [f"{outer} = async.call @wrap({a}) : ({VALUE}) -> !async.value<{VALUE}>",
                                    f"{r} = async.await {outer} : !async.value<{VALUE}>"],
                    [r], lambda env: [env[a]])

    def execute(self):
        inputs = {fresh(): self.value() for _ in range(rng.randrange(3))}
        body, r = self.nested(integers=inputs, in_task=True), fresh()
        result = body.integer()
        operands = ", ".join(f"{value} as {name}: {VALUE}" for name, value in inputs.items())

        def compute(env):
            env.update({name: env[value] for name, value in inputs.items()})
            return [None] if None in map(env.get, inputs) else body.run_task(env, result)

        self.define([self.values], [f"{fresh()}, {r} = async.execute {f'({operands})' if inputs else ''} "
                                    f"-> {VALUE} {{", *body.lines, f"async.yield {result} : i64", "}"],
                    [r], compute)

    def lend(self):
        """A task reads a heap buffer of its creator, once another value is ready."""
        x, a, buffer, zero, loaded, r = self.integer(), self.value(), fresh(), fresh(), fresh(), fresh()
        self.define([self.values], [
            f"{zero} = arith.constant 0 : index", f"{buffer} = memref.alloc() : {BUFFER}",
            f"memref.store {x}, {buffer}[{zero}] : {BUFFER}",
            f"{fresh()}, {r} = async.execute ({a} as {fresh()}: {VALUE}) -> {VALUE} {{",
            f"{loaded} = memref.load {buffer}[{zero}] : {BUFFER}", f"async.yield {loaded} : i64", "}"],
            [r], lambda env: [None if env[a] is None else env[x]])

    def loop(self):
        trips, start, carried, results = self.remainder(4), (self.integer(), self.value()), \
            (fresh(), fresh()), (fresh(), fresh())
        body, zero, one = self.nested(carried[:1], carried[1:]), fresh(), fresh()
        yielded = body.integer(), body.value()

        def compute(env):
            state = [env[name] for name in start]
            for _ in range(env[trips]):
                env.update(zip(carried, state))
                state = body.run(env, *yielded)
            return state

        self.define([self.integers, self.values], [
            f"{zero} = arith.constant 0 : i64", f"{one} = arith.constant 1 : i64",
            f"{', '.join(results)} = scf.for {fresh()} = {zero} to {trips} step {one} "
            f"iter_args({carried[0]} = {start[0]}, {carried[1]} = {start[1]}) -> (i64, {VALUE}) : i64 {{",
            *body.lines, f"scf.yield {', '.join(yielded)} : i64, {VALUE}", "}"], results, compute)

    def branch(self):
        c, arms, results = self.condition(2), [self.nested(), self.nested()], (fresh(), fresh())
        yielded = [(arm.integer(), arm.value()) for arm in arms]
        then, otherwise = ([*arm.lines, f"scf.yield {', '.join(names)} : i64, {VALUE}"]
                           for arm, names in zip(arms, yielded))
        self.define([self.integers, self.values],
                    [f"{', '.join(results)} = scf.if {c} -> (i64, {VALUE}) {{", *then,
                     "} else {", *otherwise, "}"],
                    results, lambda env: arms[not env[c]].run(env, *yielded[not env[c]]))


def add_function(is_async, size):
    name, x, a, b = f"@f{next(numbers)}", fresh(), fresh(), fresh()
    body = Body([x], [a, b], is_async, 1).fill(size)
    result = body.integer() if is_async else body.value()
    definitions.extend([f"{'async' if is_async else 'func'}.func private {name}"
                        f"({x}: i64, {a}: {VALUE}, {b}: {VALUE}) -> {VALUE} {{", *body.lines,
                        f"return {result} : {'i64' if is_async else VALUE}", "}"])
    run = body.run_task if is_async else body.run
    (async_functions if is_async else plain_functions).append(
        (name, lambda *arguments: run(dict(zip([x, a, b], arguments)), result)))


for index in range(4):
    add_function(index % 2, rng.randint(2, 8))
main = Body(["%seed"], ["%first"], False, 0).fill(14)
print("func.func private @sched_yield() -> i32", "func.func private @tenureFinish() -> i32",
      "func.func private @tenureLiveObjectCount() -> i64", *definitions, "func.func @main() {",
      "%seed = arith.constant 12345 : i64", f"%t, %first = async.execute -> {VALUE} {{",
      "%r = func.call @sched_yield() : () -> i32", "async.yield %seed : i64", "}", *main.lines, sep="\n")
expected = main.run({"%seed": 12345, "%first": 12345}, *main.values)
for value, number in zip(main.values, expected):
    print(f"async.runtime.await {value} : {VALUE}",
          f"{value}_failed = async.runtime.is_error {value} : {VALUE}",
          f"scf.if {value}_failed {{", f"vector.print {value}_failed : i1", "} else {",
          f"%n = async.runtime.load {value} : {VALUE}", "vector.print %n : i64", "}",
          f"// CHECK: {1 if number is None else (number + 2**63) % 2**64 - 2**63}", sep="\n")
print("%status = call @tenureFinish() : () -> i32", "%live = call @tenureLiveObjectCount() : () -> i64",
      "vector.print %live : i64", "// CHECK: 0", "return", "}", sep="\n")
