"""Statements that carry buffers through regions, branches and calls."""
from typing import Any, Sequence

from .builder import (BUFFER, Builder, Function, Parts, Scope, assign, commas, declare, define,
                      typed)
from .machine import Env, Statement


def bind(env: Env, names: Sequence[str], values: Sequence[Any]) -> None:
    env.update(zip(names, values))


def switch(b: Builder, scope: Scope) -> Statement:
    """An scf.if or scf.index_switch."""
    types, count = b.some_types(), b.rng.choice([2, 2, 2, 3])
    which, decide = b.number(scope, count)
    arms = [b.body(scope.nested(), types, "scf.yield") for _ in range(count)]
    names = b.add(scope, types)
    parts: Parts
    if count == 2:
        parts = [f"{which}_zero = arith.cmpi eq, {which}, %zero : i64",
                 f"{assign(names)}scf.if {which}_zero -> ({commas(types)}) {{", arms[0],
                 "} else {", arms[1], "}"]
    else:
        arrow = f"-> {commas(types)}" if types else ""
        parts = [f"{assign(names)}scf.index_switch {which}_index {arrow}", "case 0 {", arms[0],
                 "} case 1 {", arms[1], "} default {", arms[2], "}"]
    return b.sequence([decide, Statement(
        parts, lambda env: bind(env, names, arms[env[which]].run(env)))])


def loop(b: Builder, scope: Scope) -> Statement:
    """An scf.for, affine.for or scf.while."""
    types, form = b.some_types(1), b.rng.choice(["scf", "affine", "while"])
    trips, decide = b.number(scope, 4)
    fixed, counter = b.rng.randrange(4), b.name()
    initial, carried = b.pick_all(scope, types), [b.name() for _ in types]
    seed, mix = b.mix(scope.seed, counter)
    inner = scope.nested(zip(carried, types), seed=seed)
    starts = commas(f"{name} = {value}" for name, value in zip(carried, initial))
    cast = f"{counter} = arith.index_cast {counter}_index : index to i64"
    if form == "while":
        passed_types = b.some_types(1)
        passed = [b.name() for _ in passed_types]
        before = b.statements(inner)
        forwarded = b.pick_all(inner, passed_types)
        after = scope.nested(zip(passed, passed_types))
        body = b.statements(after)
        again = b.pick_all(after, types)
        names = b.add(scope, passed_types)
        parts: Parts = [
            f"{assign([counter + '_end', *names])}scf.while ({counter} = %zero, {starts})"
            f" : (i64, {commas(types)}) -> (i64, {commas(passed_types)}) {{", mix, before,
            f"{counter}_more = arith.cmpi ult, {counter}, {trips} : i64",
            f"scf.condition({counter}_more) {typed([counter, *forwarded], ['i64', *passed_types])}",
            "} do {", f"^bb0({counter}_now: i64, {declare(zip(passed, passed_types))}):", body,
            f"{counter}_next = arith.addi {counter}_now, %one : i64",
            f"scf.yield {typed([counter + '_next', *again], ['i64', *types])}", "}"]

        def run(env: Env) -> None:
            values = [env[name] for name in initial]
            for trip in range(env[trips] + 1):
                bind(env, [counter, *carried], [trip, *values])
                mix.run(env)
                before.run(env)
                values = [env[name] for name in forwarded]
                if trip < env[trips]:
                    bind(env, passed, values)
                    body.run(env)
                    values = [env[name] for name in again]
            bind(env, names, values)

        return b.sequence([decide, Statement(parts, run)])

    body = b.body(inner, types, f"{form}.yield")
    names = b.add(scope, types)
    bounds = f"%c0 to {trips}_index step %c1" if form == "scf" else f"0 to {fixed}"

    def run_counted(env: Env) -> None:
        values = [env[name] for name in initial]
        for trip in range(env[trips] if form == "scf" else fixed):
            bind(env, [counter, *carried], [trip, *values])
            mix.run(env)
            values = body.run(env)
        bind(env, names, values)

    return b.sequence([decide, Statement([
        f"{assign(names)}{form}.for {counter}_index = {bounds} iter_args({starts})"
        f" -> ({commas(types)}) {{", cast, mix, body, "}"], run_counted)])


def find_dominators(successors: list[list[int]]) -> dict[int, set[int]]:
    """For the blocks that can be reached from block 0."""
    dominators = {0: {0}}
    pending = [0]
    while pending:
        block = pending.pop()
        for target in successors[block]:
            through = dominators[block] | {target}
            known = dominators.get(target)
            if known is None or not known <= through:
                dominators[target] = through if known is None else known & through
                pending.append(target)
    return dominators


def graph(b: Builder, scope: Scope, results: Sequence[str], terminator: str) -> Statement:
    """Blocks that branch at random. Once their fuel is spent they only go forward."""
    count = b.rng.randint(2, 7)
    successors = [[] if block == count - 1 or (block > 1 and b.rng.random() < 0.1) else
                  [b.rng.randint(block + 1, min(block + 2, count - 1)),
                   *b.rng.choices(range(1, count), k=b.rng.choice([0, 1, 1, 1, 2]))]
                  for block in range(count)]
    dominators = find_dominators(successors)
    types = [b.some_types() if block else [] for block in range(count)]
    labels = [b.name() for _ in range(count)]
    arguments = [[b.name() for _ in kinds] for kinds in types]
    scopes: dict[int, Scope] = {}
    blocks: dict[int, Statement] = {}

    def build(block: int) -> Statement:
        label = labels[block]
        above = [other for other in dominators[block] if other != block]
        outer = scopes[max(above, key=lambda other: len(dominators[other]))] if above else scope
        header = f"^{label[1:]}({declare([(label, 'i64'), *zip(arguments[block], types[block])])}):"
        seed, mix = b.mix(scope.seed, label)
        inner = scopes[block] = outer.nested(zip(arguments[block], types[block]), seed=seed)
        inner.depth = scope.depth + 1
        start = header if block else f"{label} = arith.constant 0 : i64"
        if not successors[block]:
            body = b.body(inner, results, terminator)
            return Statement([start, mix, body], lambda env: (mix.run(env), None, body.run(env))[1:])
        which, decide = b.number(inner, len(successors[block]))
        body = b.sequence([mix, b.statements(inner), decide])
        passed = [b.pick_all(inner, types[target]) for target in successors[block]]
        edges = [f"^{labels[target][1:]}({typed([label + '_next', *names], ['i64', *types[target]])})"
                 for target, names in zip(successors[block], passed)]
        cases = commas(f"{number}: {edge}" for number, edge in enumerate(edges) if number)
        branch = [f"cf.br {edges[0]}", f"cf.cond_br {label}_first, {commas(edges)}",
                  # MLIR cannot parse all that it prints as the operands of a default.
                  f"cf.switch {label}_way : i64, [default: ^{label[1:]}_default, {cases}]\n"
                  f"^{label[1:]}_default: cf.br {edges[0]}"][len(edges) - 1]

        def run(env: Env) -> tuple[int, list[Any]]:
            body.run(env)
            way = env[which] if env[label] < 8 else 0
            return successors[block][way], [env[label] + 1, *(env[name] for name in passed[way])]

        return Statement([
            start, body, f"{label}_next = arith.addi {label}, %one : i64",
            f"{label}_early = arith.cmpi ult, {label}, %eight : i64",
            f"{label}_way = arith.select {label}_early, {which}, %zero : i64",
            f"{label}_first = arith.cmpi eq, {label}_way, %zero : i64", branch], run)

    for block in sorted(dominators, key=lambda block: (len(dominators[block]), block)):
        blocks[block] = build(block)

    def run_graph(env: Env) -> list[Any]:
        target, values = 0, [0]
        while target is not None:
            bind(env, [labels[target], *arguments[target]], values)
            target, values = blocks[target].run(env)
        return values

    return Statement([blocks[block] for block in sorted(blocks)], run_graph)


def region(b: Builder, scope: Scope) -> Statement:
    types = b.some_types()
    blocks = graph(b, scope, types, "scf.yield")
    names = b.add(scope, types)
    return Statement([f"{assign(names)}scf.execute_region -> ({commas(types)}) {{", blocks, "}"],
                     lambda env: bind(env, names, blocks.run(env)))


def reduction(b: Builder, scope: Scope) -> Statement:
    """An scf.parallel that keeps the buffer with the greater content."""
    initial, counter = b.pick(scope, BUFFER), b.name()
    seed, mix = b.mix(scope.seed, counter)
    inner = scope.nested(seed=seed)
    make = b.sequence([mix, b.makers[BUFFER](b, inner)])
    part = inner.values[-1][0]
    [name] = b.add(scope, [BUFFER])

    def reduce(env: Env) -> Any:
        best = env[initial]
        for trip in range(2):
            env[counter] = trip
            make.run(env)
            best = max(best, env[part], key=b.machine.read)
        return best

    return define(name, [
        f"{name} = scf.parallel ({counter}_index) = (%c0) to (%c2) step (%c1) init ({initial})"
        f" -> {BUFFER} {{", f"{counter} = arith.index_cast {counter}_index : index to i64", make,
        f"scf.reduce({part} : {BUFFER}) {{", f"^bb0(%left: {BUFFER}, %right: {BUFFER}):",
        f"%l = memref.load %left[%c0] : {BUFFER}", f"%r = memref.load %right[%c0] : {BUFFER}",
        "%keep = arith.cmpi uge, %l, %r : i64",
        f"%best = arith.select %keep, %left, %right : {BUFFER}",
        f"scf.reduce.return %best : {BUFFER}", "}", "}"], reduce)


def call(b: Builder, scope: Scope) -> Statement:
    """Of any function, its own too, directly or not, while the depth allows."""
    function = b.rng.choice([each for each in b.functions if scope.in_task or not each.is_helper])
    ordinary = [each for each in b.functions if not each.is_async and not each.is_helper]
    twins = [each for each in ordinary if each.type() == function.type() and function in ordinary]
    choices: list[Function] = [function, b.rng.choice(twins or [function])]
    condition, decide = b.condition(scope)
    seed, mix = b.mix(scope.seed, "%one")
    arguments = b.pick_all(scope, function.parameters)
    otherwise = b.pick_all(scope, function.results)
    names, inner = b.add(scope, function.results), [b.name() for _ in function.results]
    operands = f"({commas([seed, '%deeper', *arguments])}) : {function.type()}"
    if twins and b.rng.random() < 0.25:
        text = [f"%callee{i} = func.constant @{choice.name} : {function.type()}"
                for i, choice in enumerate(choices)]
        text += [f"%callee = arith.select {condition}, %callee0, %callee1 : {function.type()}",
                 f"{assign(inner)}func.call_indirect %callee{operands}"]
    else:
        choices[1] = function
        dialect = "async" if function.is_async else "func"
        text = [f"{assign(inner)}{dialect}.call @{function.name}{operands}"]

    def run(env: Env) -> None:
        if env["%depth"] == 0:
            return bind(env, names, [env[name] for name in otherwise])
        callee = choices[0 if env[condition] else 1]
        values = [env[seed], env["%depth"] - 1, *(env[name] for name in arguments)]
        bind(env, names, callee.run(values))

    return b.sequence([decide, mix, Statement([
        f"{assign(names)}scf.if %may_call -> ({commas(function.results)}) {{", *text,
        f"scf.yield {typed(inner, function.results)}", "} else {",
        f"scf.yield {typed(otherwise, function.results)}", "}"], run)])
