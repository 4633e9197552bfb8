#!/usr/bin/env python3
"""Runs clang-tidy on the given sources, several to a run.

A run spends most of its time on MLIR's headers, whatever the file. So files that are compiled alike,
and whose private names differ, are checked as one.
"""
import argparse
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

MOST_FILES = 12
# What a line at the left margin declares: a type, a function, a variable or a macro.
DECLARATION = re.compile(r"^(?:(?:struct|class|enum class|enum|using|#define) (\w+)\b(?! \w+[:;])"
                         r"|(?:[\w<][^\n(={]*[ *&])?(\w+)(?:\(| =|\[|\{|;))", re.M)


@dataclass
class Group:
    flags: str
    files: list[Path] = field(default_factory=list)
    names: set[str] = field(default_factory=set)


def form_groups(build: Path, files: list[Path]) -> list[Group]:
    commands = {Path(entry["file"]): entry["command"].split(" -o ")[0]
                for entry in json.loads((build / "compile_commands.json").read_text())}
    groups: list[Group] = []
    for file in files:
        text = file.read_text()
        namespaces = sorted(re.findall(r"^using namespace .*", text, re.M))
        text = re.sub(r"^using namespace .*", "", text, flags=re.M)
        names = {kind or other for kind, other in DECLARATION.findall(text)} - {"TEST", "TEST_F", "TEST_P"}
        flags = f"{file.parent} {commands.get(file)} {namespaces}"
        group = next((group for group in groups if group.flags == flags and len(group.files) < MOST_FILES
                      and not group.names & names), None)
        if not group:
            groups.append(group := Group(flags))
        group.files.append(file)
        group.names |= names
    return sorted(groups, key=lambda group: -len(group.files))


def check(build: Path, group: Group) -> bool:
    *others, last = group.files
    # Given to the front end itself, these come after the precompiled header.
    included = [f"--extra-arg={word}" for file in others for word in ("-Xclang", "-include", "-Xclang", file)]
    # A file of a unity build has no command of its own, and borrows another's.
    included.append(f"--extra-arg=-I{Path(__file__).resolve().parents[1] / 'include'}")
    done = subprocess.run(["clang-tidy-22", "-p", build, "--quiet", *included, last], capture_output=True, text=True)
    if done.returncode:
        print(done.stdout + done.stderr, flush=True)
    return not done.returncode


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="holds compile_commands.json")
    parser.add_argument("files", nargs="+", type=Path)
    args = parser.parse_args()
    groups = form_groups(args.build, [file.resolve() for file in args.files])
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return 0 if all(list(pool.map(lambda group: check(args.build, group), groups))) else 1


if __name__ == "__main__":
    sys.exit(main())
