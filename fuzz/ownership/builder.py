"""What all generators of statements share: names, scopes, and random choices."""
from __future__ import annotations

import random
from dataclasses import dataclass, field, replace
from typing import Any, Callable, Iterable, Sequence, Union

from .machine import Env, Machine, Statement

BUFFER = "memref<?xi64>"
BOX = f"memref<2x{BUFFER}>"
TOKEN = "!async.token"
VALUE = f"!async.value<{BUFFER}>"
MASK = 2**64 - 1
MULTIPLIER = 6364136223846793005
Parts = list[Union[str, Statement]]


@dataclass
class Function:
    name: str
    parameters: list[str]
    results: list[str]
    is_async: bool
    # An ordinary function that only tasks call, and whose failure fails them.
    is_helper: bool = False
    run: Callable[[list[Any]], list[Any]] = field(default=lambda arguments: [])

    def type(self) -> str:
        return f"({commas(['i64', 'i64', *self.parameters])}) -> ({commas(self.results)})"


@dataclass
class Scope:
    """The values that a statement may use. `seed` is the i64 that decides its branches."""

    values: list[tuple[str, str]]
    seed: str
    depth: int = 0
    in_task: bool = False

    def nested(self, values: Iterable[tuple[str, str]] = (), **changes: Any) -> Scope:
        return replace(self, values=[*self.values, *values], depth=self.depth + 1, **changes)


def commas(items: Iterable[str]) -> str:
    return ", ".join(items)


def typed(names: Sequence[str], types: Sequence[str]) -> str:
    return f"{commas(names)} : {commas(types)}" if names else ""


def declare(values: Iterable[tuple[str, str]]) -> str:
    return commas(f"{name}: {kind}" for name, kind in values)


def assign(names: Sequence[str]) -> str:
    return f"{commas(names)} = " if names else ""


def define(name: str, parts: Parts, value: Callable[[Env], Any]) -> Statement:
    return Statement(parts, lambda env: env.update({name: value(env)}))


def nothing() -> Statement:
    return Statement([], lambda env: None)


Generator = Callable[["Builder", Scope], Statement]


class Builder:
    def __init__(self, rng: random.Random, types: list[str]) -> None:
        self.rng, self.types = rng, types
        self.machine = Machine()
        self.functions: list[Function] = []
        self.simple: list[Generator] = []
        self.compound: list[Generator] = []
        self.makers: dict[str, Generator] = {}
        self.frees: list[Statement] = []
        self.names = 0

    def name(self) -> str:
        self.names += 1
        return f"%v{self.names}"

    def add(self, scope: Scope, types: Sequence[str]) -> list[str]:
        """Names for new values, which later statements may use."""
        names = [self.name() for _ in types]
        scope.values += zip(names, types)
        return names

    def pick(self, scope: Scope, kind: str) -> str:
        """Mostly a recent value. Every function starts with one of each type."""
        names = [name for name, other in scope.values if other == kind]
        return names[max(-len(names), -1 - int(self.rng.expovariate(0.5)))]

    def pick_all(self, scope: Scope, types: Sequence[str]) -> list[str]:
        return [self.pick(scope, kind) for kind in types]

    def some_types(self, least: int = 0) -> list[str]:
        return self.rng.choices([BUFFER, BUFFER, *self.types], k=self.rng.randint(least, 3))

    def sequence(self, statements: Sequence[Statement]) -> Statement:
        def run(env: Env) -> None:
            for statement in statements:
                self.machine.step()
                statement.run(env)

        return Statement(list(statements), run)

    def statements(self, scope: Scope) -> Statement:
        def one() -> Statement:
            nests = self.compound and self.rng.random() < 0.4 / (1 + scope.depth)
            return self.rng.choice(self.compound if nests else self.simple)(self, scope)

        count = self.rng.randint(0, max(2, 9 - 3 * scope.depth))
        return self.sequence([one() for _ in range(count)])

    def mix(self, seed: str, term: str) -> tuple[str, Statement]:
        """A new seed."""
        name = self.name()
        return name, define(name, [
            f"{name}_sum = arith.addi {seed}, {term} : i64",
            f"{name} = arith.muli {name}_sum, %multiplier : i64",
        ], lambda env: (env[seed] + env[term]) * MULTIPLIER & MASK)

    def number(self, scope: Scope, limit: int) -> tuple[str, Statement]:
        """An i64 below `limit`, which is also there as an index, with the suffix _index."""
        name, shift, seed = self.name(), self.rng.randrange(20, 58), scope.seed
        return name, define(name, [
            f"{name}_shift = arith.constant {shift} : i64",
            f"{name}_limit = arith.constant {limit} : i64",
            f"{name}_bits = arith.shrui {seed}, {name}_shift : i64",
            f"{name} = arith.remui {name}_bits, {name}_limit : i64",
            f"{name}_index = arith.index_cast {name} : i64 to index",
        ], lambda env: (env[seed] >> shift) % limit)

    def condition(self, scope: Scope, odds: int = 2) -> tuple[str, Statement]:
        """An i1 that is false once in `odds` times."""
        number, make = self.number(scope, odds)
        name = self.name()
        return name, self.sequence([make, define(
            name, [f"{name} = arith.cmpi ne, {number}, %zero : i64"],
            lambda env: env[number] != 0)])

    def body(self, scope: Scope, types: Sequence[str], terminator: str) -> Statement:
        """Statements and a terminator. Running it gives the terminator's operands."""
        statements = self.statements(scope)
        names = self.pick_all(scope, types)

        def run(env: Env) -> list[Any]:
            statements.run(env)
            return [env[name] for name in names]

        return Statement([statements, f"{terminator} {typed(names, types)}"], run)
