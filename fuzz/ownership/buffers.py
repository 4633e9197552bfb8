"""Statements that make, read, write, view, store and free buffers."""
from .builder import BOX, BUFFER, MASK, Builder, Scope, define, nothing
from .machine import Buffer, Env, Statement


def allocate(b: Builder, scope: Scope) -> Statement:
    """On its own, or as a view into bytes, which moves the aligned pointer."""
    is_view, tag, seed = b.rng.random() < 0.1, b.rng.randrange(1000), scope.seed
    [name] = b.add(scope, [BUFFER])
    text = [f"{name} = memref.alloc(%c2) : {BUFFER}"]
    if is_view:
        text = [f"{name}_bytes = memref.alloc() : memref<48xi8>",
                f"{name} = memref.view {name}_bytes[%c16][%c2] : memref<48xi8> to {BUFFER}"]
    return define(name, [
        *text, f"{name}_tag = arith.constant {tag} : i64",
        f"{name}_content = arith.addi {seed}, {name}_tag : i64",
        f"memref.store {name}_content, {name}[%c0] : {BUFFER}",
    ], lambda env: Buffer(env[seed] + tag & MASK, can_be_freed=not is_view))


def get_global(b: Builder, scope: Scope) -> Statement:
    [name] = b.add(scope, [BUFFER])
    return define(name, [
        f"{name}_static = memref.get_global @shared : memref<2xi64>",
        f"{name} = memref.cast {name}_static : memref<2xi64> to {BUFFER}",
    ], lambda env: b.machine.globals.setdefault("shared", Buffer(7, can_be_freed=False)))


def observe(b: Builder, scope: Scope) -> Statement:
    buffer, name = b.pick(scope, BUFFER), b.name()
    return Statement([
        f"{name} = memref.load {buffer}[%c0] : {BUFFER}",
        f"func.call @observe({name}) : (i64) -> ()",
    ], lambda env: b.machine.output.append(b.machine.read(env[buffer])))


def write(b: Builder, scope: Scope) -> Statement:
    buffer, seed = b.pick(scope, BUFFER), scope.seed
    statement: Statement = Statement(
        [f"memref.store {seed}, {buffer}[%c0] : {BUFFER}"],
        lambda env: b.machine.write(env[buffer], env[seed], statement), nothing())
    return statement


def view(b: Builder, scope: Scope) -> Statement:
    source = b.pick(scope, BUFFER)
    [name] = b.add(scope, [BUFFER])
    return define(name, b.rng.choice([
        [f"{name}_any = memref.cast {source} : {BUFFER} to memref<*xi64>",
         f"{name} = memref.cast {name}_any : memref<*xi64> to {BUFFER}"],
        [f"{name} = memref.reinterpret_cast {source} to offset: [0], sizes: [%c2], strides: [1]"
         f" : {BUFFER} to {BUFFER}"],
    ]), lambda env: env[source])


def clone(b: Builder, scope: Scope) -> Statement:
    source = b.pick(scope, BUFFER)
    [name] = b.add(scope, [BUFFER])
    return define(name, [f"{name} = bufferization.clone {source} : {BUFFER} to {BUFFER}"],
                  lambda env: Buffer(b.machine.read(env[source])))


def free(b: Builder, scope: Scope) -> Statement:
    """Stays only if it turns out to be valid, and so is often very hard to see through."""
    kind = b.rng.choice([BUFFER, BOX if BOX in b.types else BUFFER])
    buffer = b.pick(scope, kind)
    condition, decide = b.condition(scope)
    text, is_certain = b.rng.choice([
        (f"memref.dealloc {buffer} : {kind}", True),
        (f"memref.dealloc {buffer} : {kind}", True),
        (f"bufferization.dealloc ({buffer} : {kind}) if ({condition})", False)])

    def run(env: Env) -> None:
        if is_certain or env[condition]:
            b.machine.free(env[buffer], statement)

    statement = Statement([text], run, nothing())
    b.frees.append(statement)
    if b.rng.random() < 0.7 and sum(other == kind for _, other in scope.values) > 1:
        scope.values.remove((buffer, kind))
    return b.sequence([decide, statement])


def reallocate(b: Builder, scope: Scope) -> Statement:
    source = b.pick(scope, BUFFER)
    scope.values.remove((source, BUFFER))
    [name] = b.add(scope, [BUFFER])

    def grow(env: Env) -> Buffer:
        content = b.machine.read(env[source])
        b.machine.free(env[source], statement)
        return Buffer(content)

    size = b.rng.choice(["%c2", "%c16"])
    statement = define(
        name, [f"{name} = memref.realloc {source}({size}) : {BUFFER} to {BUFFER}"], grow)
    statement.fallback = define(
        name, [f"{name} = memref.cast {source} : {BUFFER} to {BUFFER}"], lambda env: env[source])
    b.frees.append(statement)
    return statement


def select(b: Builder, scope: Scope) -> Statement:
    kind = b.rng.choice([BUFFER, *b.types])
    first, second = b.pick_all(scope, [kind, kind])
    condition, decide = b.condition(scope)
    [name] = b.add(scope, [kind])
    return b.sequence([decide, define(
        name, [f"{name} = arith.select {condition}, {first}, {second} : {kind}"],
        lambda env: env[first if env[condition] else second])])


def make_box(b: Builder, scope: Scope) -> Statement:
    items = b.pick_all(scope, [BUFFER, BUFFER])
    [name] = b.add(scope, [BOX])
    stores = [f"memref.store {item}, {name}[%c{i}] : {BOX}" for i, item in enumerate(items)]
    return define(name, [f"{name} = memref.alloc() : {BOX}", *stores],
                  lambda env: Buffer([env[item] for item in items]))


def put(b: Builder, scope: Scope) -> Statement:
    box, item = b.pick_all(scope, [BOX, BUFFER])
    slot, decide = b.number(scope, 2)

    def run(env: Env) -> None:
        items = list(b.machine.read(env[box]))
        items[env[slot]] = env[item]
        b.machine.write(env[box], items, statement)

    statement = Statement([f"memref.store {item}, {box}[{slot}_index] : {BOX}"], run, nothing())
    return b.sequence([decide, statement])


def take(b: Builder, scope: Scope) -> Statement:
    box = b.pick(scope, BOX)
    slot, decide = b.number(scope, 2)
    [name] = b.add(scope, [BUFFER])
    return b.sequence([decide, define(
        name, [f"{name} = memref.load {box}[{slot}_index] : {BOX}"],
        lambda env: b.machine.read(env[box])[env[slot]])])


def copy_box(b: Builder, scope: Scope) -> Statement:
    source = b.pick(scope, BOX)
    [name] = b.add(scope, [BOX])
    return define(name, [f"{name} = bufferization.clone {source} : {BOX} to {BOX}"],
                  lambda env: Buffer(b.machine.read(env[source])))
