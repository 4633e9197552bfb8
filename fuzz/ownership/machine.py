"""The meaning of a generated program: it runs with nothing freed but what it frees itself.

Tasks run to their end when they start. Vector clocks tell which accesses would race in a real
run, and the statement that is to blame for a race or a use after free is reported.
"""
from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Callable, Union

Env = dict[str, Any]
Clock = dict[int, int]
MAX_STEPS = 20000


@dataclass(eq=False)
class Statement:
    """MLIR text with its meaning. One that has a `fallback` may be replaced by it."""

    parts: list[Union[str, Statement]]
    run: Callable[[Env], Any]
    fallback: Statement | None = None

    def withdraw(self) -> None:
        assert self.fallback
        self.parts, self.run, self.fallback = self.fallback.parts, self.fallback.run, None

    def lines(self) -> list[str]:
        return [line for part in self.parts
                for line in ([part] if isinstance(part, str) else part.lines())]


class Undefined(Exception):
    """The program has undefined behaviour for as long as it keeps `culprit`."""

    def __init__(self, culprit: Statement) -> None:
        self.culprit = culprit


class TaskFailed(Exception):
    """Ends the running task."""


class TooLong(Exception):
    """The program runs for too many steps."""


@dataclass(eq=False)
class Buffer:
    content: Any
    can_be_freed: bool = True
    accesses: Clock = field(default_factory=dict)
    last_write: tuple[Statement, int, int] | None = None
    freed_by: Statement | None = None


@dataclass
class Handle:
    clock: Clock
    failed: bool
    payload: Any = None


class Machine:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.output: list[int] = []
        self.task, self.tasks, self.steps = 0, 1, 0
        self.clock: Clock = {0: 1}
        self.globals: dict[str, Buffer] = {}
        self.frees_run: set[Statement] = set()

    def step(self) -> None:
        self.steps += 1
        if self.steps > MAX_STEPS:
            raise TooLong

    def read(self, buffer: Buffer) -> Any:
        if buffer.freed_by:
            raise Undefined(buffer.freed_by)
        if buffer.last_write:
            writer, task, time = buffer.last_write
            if self.clock.get(task, 0) < time:
                raise Undefined(writer)
        buffer.accesses[self.task] = self.clock[self.task]
        return buffer.content

    def write(self, buffer: Buffer, content: Any, statement: Statement) -> None:
        self.read(buffer)
        if any(self.clock.get(task, 0) < time for task, time in buffer.accesses.items()):
            raise Undefined(statement)
        buffer.content = content
        buffer.last_write = (statement, self.task, self.clock[self.task])

    def free(self, buffer: Buffer, statement: Statement) -> None:
        if not buffer.can_be_freed:
            raise Undefined(statement)
        self.write(buffer, None, statement)
        buffer.freed_by = statement
        self.frees_run.add(statement)

    def wait(self, handle: Handle) -> Any:
        if handle.failed:
            raise TaskFailed
        for task, time in handle.clock.items():
            self.clock[task] = max(self.clock.get(task, 0), time)
        return handle.payload

    def spawn(self, body: Callable[[], Any]) -> Handle:
        parent, before = self.task, self.clock
        self.task, self.tasks = self.tasks, self.tasks + 1
        self.clock = {**before, self.task: 1}
        try:
            handle = Handle(self.clock, False, body())
        except TaskFailed:
            handle = Handle({}, True)
        self.task, self.clock = parent, before
        self.clock[parent] += 1
        return handle
