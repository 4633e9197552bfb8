"""Makes a failing program small, by deleting ops for as long as it keeps failing."""
import re
from collections.abc import Callable

TERMINATOR = re.compile(r"\s*(\^|(\w+\.)?(return|yield)\b|cf\.(br|cond_br|switch)|scf\.(condition|reduce))")


def find_ops(lines: list[str]) -> list[range]:
    """The lines of each op in MLIR's own layout, regions included, last op first."""
    def get_indent(at: int) -> int:
        return len(lines[at]) - len(lines[at].lstrip())

    ops = []
    for start, line in enumerate(lines):
        if not line.strip() or line.lstrip()[0] in "}]" or TERMINATOR.match(line):
            continue
        end = start + 1
        while end < len(lines) and (get_indent(end) > get_indent(start) or
                                    get_indent(end) == get_indent(start) and lines[end].lstrip()[:1] in "}^"
                                    and line.endswith("{")):
            end += 1
        ops.append(range(start, end))
    return ops[::-1]


def shrink(text: str, still_fails: Callable[[str], bool], simplify: Callable[[str], str]) -> str:
    """`still_fails` refuses invalid and undefined programs. `simplify` gives MLIR's own layout."""
    while True:
        lines = simplify(text).rstrip().splitlines()
        gone: set[int] = set()

        def remove(ops: list[range]) -> None:
            """All at once if it can, and otherwise by halves."""
            ops = [op for op in ops if op.start not in gone and not is_used(lines, op, gone)]
            doomed = gone.union(*ops)
            if ops and still_fails("\n".join(line for at, line in enumerate(lines) if at not in doomed)):
                gone.update(doomed)
            elif len(ops) > 1:
                remove(ops[:len(ops) // 2])
                remove(ops[len(ops) // 2:])

        # Large ops first, since one try removes most there.
        remove(sorted(find_ops(lines), key=lambda op: -len(op)))
        text = "".join(line + "\n" for at, line in enumerate(lines) if at not in gone)
        if not gone:
            return text


def is_used(lines: list[str], op: range, gone: set[int]) -> bool:
    """Whether a later op in the same region certainly names a result of `op`."""
    results = re.match(r"( *)(%[^=]*) = ", lines[op.start])
    if not results:
        return False
    names = set(re.findall(r"%[\w.$-]+", results[2]))
    for at in range(op.stop, len(lines)):
        if not lines[at].startswith(results[1]):
            return False
        if at not in gone and names & set(re.findall(r"%[\w.$-]+", lines[at])):
            return True
    return False
