#!/bin/sh
# dealloc.sh SCRATCH FILE [FLAG...] prints FILE deallocated. It fails on an
# unexpected diagnostic, or if a second run changes anything.
set -e
scratch=$1
file=$2
shift 2
tool="${OPT:-tenure-opt} --allow-unregistered-dialect --split-input-file --tenure-dealloc"
$tool "$@" --verify-diagnostics "$file" -o "$scratch.once"
$tool "$@" "$scratch.once" 2>/dev/null | diff "$scratch.once" - >&2
cat "$scratch.once"
