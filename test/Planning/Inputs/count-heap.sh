#!/bin/sh
# count-heap.sh SCRATCH FILE [FLAG...] builds FILE, runs it and reports its heap use.
set -e
scratch=$1
shift
cc -fno-builtin -shared -fPIC "$(dirname "$0")/heap.c" -o "$scratch.so"
tenure build "$@" --threads 1 -o "$scratch.exe"
LD_PRELOAD=$scratch.so "$scratch.exe"
