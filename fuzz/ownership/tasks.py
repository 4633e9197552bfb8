"""Statements that start tasks, wait for them and fail them."""
from typing import Any

from .builder import BUFFER, TOKEN, VALUE, Builder, Parts, Scope, commas, define
from .machine import Env, Handle, Statement, TaskFailed


def execute(b: Builder, scope: Scope, is_first: bool = False) -> Statement:
    """The first task of a function depends on nothing and has a value."""
    dependencies = b.pick_all(scope, [] if is_first else [TOKEN] * b.rng.choice([0, 0, 1, 2]))
    operands = b.pick_all(scope, [] if is_first else [VALUE] * b.rng.choice([0, 0, 1]))
    arguments = [b.name() for _ in operands]
    types = [BUFFER] if is_first or b.rng.random() < 0.5 else []
    inner = scope.nested(((name, BUFFER) for name in arguments), in_task=True)
    if is_first:
        make = b.makers[BUFFER](b, inner)
        made = inner.values[-1][0]
        body = Statement([make, f"async.yield {made} : {BUFFER}"],
                         lambda env: (make.run(env), [env[made]])[1])
    else:
        body = b.body(inner, types, "async.yield")
    names = b.add(scope, [TOKEN] + [VALUE] * len(types))
    header = f"{commas(names)} = async.execute"
    header += f" [{commas(dependencies)}]" if dependencies else ""
    header += "".join(f" ({value} as {name}: {VALUE})" for value, name in zip(operands, arguments))
    header += f" -> {VALUE} {{" if types else " {"
    pause = [f"{b.name()} = func.call @usleep(%pause) : (i32) -> i32"] * (b.rng.random() < 0.4)

    def run(env: Env) -> None:
        def task() -> Any:
            for token in dependencies:
                b.machine.wait(env[token])
            env.update((name, b.machine.wait(env[value]))
                       for name, value in zip(arguments, operands))
            return (body.run(env) or [None])[0]

        env.update(dict.fromkeys(names, b.machine.spawn(task)))

    return Statement([header, *pause, body, "}"], run)


def first_task(b: Builder, scope: Scope) -> Statement:
    return execute(b, scope, is_first=True)


def wait_for(b: Builder, scope: Scope, handle: str, kind: str) -> Statement:
    """Outside a task, where a failure would end the process, it may look before it unwraps."""
    name, otherwise = b.name(), b.pick(scope, BUFFER)
    is_guarded = not scope.in_task and check in b.simple
    wait = f"async.await_all {handle}" if kind == "!async.group" else f"async.await {handle} : {kind}"
    guard = [f"async.runtime.await {handle} : {kind}",
             f"{name}_failed = async.runtime.is_error {handle} : {kind}"]
    parts: Parts = [*guard] if is_guarded else [wait]
    if kind == VALUE:
        scope.values.append((name, BUFFER))
        parts = [f"{name} = {wait}"]
        if is_guarded:
            parts = [*guard, f"{name} = scf.if {name}_failed -> {BUFFER} {{",
                     f"scf.yield {otherwise} : {BUFFER}", "} else {", f"{name}_ready = {wait}",
                     f"scf.yield {name}_ready : {BUFFER}", "}"]
    return define(name, parts, lambda env: env[otherwise] if is_guarded and env[handle].failed
                  else b.machine.wait(env[handle]))


def wait(b: Builder, scope: Scope) -> Statement:
    kind = b.rng.choice([TOKEN, VALUE])
    handle = b.pick(scope, kind)
    if b.rng.random() < 0.5 and sum(other == kind for _, other in scope.values) > 1:
        scope.values.remove((handle, kind))
    return wait_for(b, scope, handle, kind)


def check(b: Builder, scope: Scope) -> Statement:
    """An assertion that fails now and then."""
    condition, decide = b.condition(scope, 4)

    def run(env: Env) -> None:
        if not env[condition]:
            raise TaskFailed

    assertion = Statement([f'cf.assert {condition}, "by chance"'], run)
    return b.sequence([decide, assertion] if scope.in_task else [])


def group(b: Builder, scope: Scope) -> Statement:
    """A loop starts two tasks, and what follows it waits for them together."""
    name, counter = b.name(), b.name()
    seed, mix = b.mix(scope.seed, counter)
    inner = scope.nested(seed=seed)
    body = b.sequence([mix, b.statements(inner), execute(b, inner)])
    member = [value for value, kind in inner.values if kind == TOKEN][-1]

    def fill(env: Env) -> Handle:
        joined = Handle({}, False)
        for trip in range(2):
            env[counter] = trip
            body.run(env)
            joined.failed |= env[member].failed
            for task, time in env[member].clock.items():
                joined.clock[task] = max(joined.clock.get(task, 0), time)
        return joined

    start = define(name, [
        f"{name} = async.create_group %c2 : !async.group",
        f"scf.for {counter}_index = %c0 to %c2 step %c1 {{",
        f"{counter} = arith.index_cast {counter}_index : index to i64", body,
        f"{name}_rank = async.add_to_group {member}, {name} : {TOKEN}", "}"], fill)
    return b.sequence([start, wait_for(b, scope, name, "!async.group")])
