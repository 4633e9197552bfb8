#!/bin/sh
# count.sh SCRATCH FILE [FLAG...] builds FILE, runs it and reports its buffers.
set -e
scratch=$1
shift
cc -fno-builtin -shared -fPIC "$(dirname "$0")/buffers.c" -o "$scratch.so"
tenure build "$@" -o "$scratch.exe"
LD_PRELOAD=$scratch.so "$scratch.exe"
