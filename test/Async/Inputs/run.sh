#!/bin/bash
# run.sh PROGRAM EXECUTABLE [STATUS]: builds PROGRAM and checks its output against its CHECK
# lines, optimised on 1, 2 and 8 workers, and unoptimised under valgrind.
set -eu
program=$1 executable=$2 expected=${3:-0}

check() {
  local status=0
  timeout 120 "$@" "$executable" > "$executable.out" 2> "$executable.err" || status=$?
  [ $status = "$expected" ] || { cat "$executable.err"; echo "exit status $status"; exit 1; }
  FileCheck --match-full-lines --implicit-check-not='{{.}}' "$program" < "$executable.out"
}

tenure build "$program" -o "$executable"
for workers in 1 2 8; do
  check env TENURE_NUM_THREADS=$workers
done
tenure build "$program" -o "$executable" -O0 --cpu x86-64-v3
check valgrind -q --fair-sched=yes --leak-check=full --error-exitcode=97
