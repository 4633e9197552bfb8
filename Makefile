# make demo      install what is missing, build, and run an example
# make test      the same, and run the tests
# make build     only build
# make bench     measure against stock MLIR and oneTBB
# make fuzz      run SEEDS random programs of each kind, from FIRST_SEED on
# make lint      check format, style and types
# make docs      regenerate docs/passes.md
# make package   build a .deb
#
# MLIR_DIR picks another MLIR 22. CMAKE_FLAGS go to CMake.

.PHONY: demo test build bench fuzz lint docs package configure
.NOTPARALLEL:
export MLIR_DIR
PYTHON := $(firstword $(wildcard /usr/bin/python3) python3)

demo: configure
	cmake --build --preset default --target tenure
	@$(PYTHON) examples/demo.py build/bin/tenure

configure:
	@scripts/install-packages.sh build $(NEEDS)
	cmake --preset default --log-level=WARNING \
	  $(if $(MLIR_DIR),-DMLIR_DIR="$(MLIR_DIR)") $(CMAKE_FLAGS)

build: configure
	cmake --build --preset default

test: NEEDS += test
test: build
	ctest --test-dir build --output-on-failure --exclude-regex '^lit$$'
	cmake --build --preset default --target check-lit

bench: NEEDS += bench
bench: build
	$(PYTHON) bench/kernels/compare.py --tenure build/bin/tenure
	$(PYTHON) bench/kernels/compare.py --tenure build/bin/tenure bench/kernels/further
	$(PYTHON) bench/tasks/compare.py --build build
	$(PYTHON) bench/scaling/compare.py --tenure-opt build/bin/tenure-opt

FIRST_SEED ?= 0
SEEDS ?= 2000
fuzz: NEEDS += test
fuzz: build
	for fuzzer in nests.py planning.py ownership/run.py mutants.py; do \
	  $(PYTHON) fuzz/$$fuzzer --bin build/bin --first $(FIRST_SEED) --count $(SEEDS) || exit; \
	done

lint: NEEDS += test lint
lint: build
	scripts/lint.sh

docs: configure
	cmake --build --preset default --target pass-docs
	cp build/passes.md docs/passes.md

package: NEEDS += package
package: build
	cd build && cpack -G DEB
