#!/bin/bash
# Checks format, style and types. Needs a finished build, whose generated and
# precompiled headers clang-tidy reads.
set -euo pipefail
cd "$(dirname "$0")/.."

git ls-files -z '*.c' '*.cpp' '*.h' | xargs -0 clang-format-22 --dry-run --Werror
git ls-files -z '*.py' | xargs -0 /usr/bin/python3 -m flake8
# A folder at a time, since several scripts have the same name.
git ls-files '*.py' ':!test' | xargs -n1 dirname | sort -u | while read -r folder; do
  /usr/bin/python3 -m mypy --disallow-untyped-defs --no-error-summary "$folder"/*.py
done

cmake --build --preset default --target pass-docs
diff docs/passes.md build/passes.md || { echo "Run 'make docs'." >&2; exit 1; }

git ls-files -z '*.cpp' ':!bench' ':!examples' ':!test/*/Inputs/*' |
  xargs -0 /usr/bin/python3 scripts/tidy.py build
