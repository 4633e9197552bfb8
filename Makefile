# make demo      install what is missing, build, and run an example
# make test      the same, and run the tests
# make build     only build
# make sanitize  run the tests on a build with AddressSanitizer and UBSan
# make bench     measure against stock MLIR and oneTBB
# make fuzz      run SEEDS random programs, from FIRST_SEED on
# make lint      check format, style and types
# make docs      regenerate docs/passes.md
# make package   build a .deb
#
# MLIR_DIR picks another MLIR 22. CMAKE_FLAGS go to CMake.

.PHONY: demo test build sanitize bench fuzz lint docs package configure
.NOTPARALLEL:
export MLIR_DIR
PYTHON := $(firstword $(wildcard /usr/bin/python3) python3)
PRESET := default
BUILD := build

demo: configure
	cmake --build --preset $(PRESET) --target tenure
	@$(PYTHON) examples/demo.py build/bin/tenure

configure:
	@scripts/install-packages.sh build $(NEEDS)
	cmake --preset $(PRESET) --log-level=WARNING \
	  $(if $(MLIR_DIR),-DMLIR_DIR="$(MLIR_DIR)") $(CMAKE_FLAGS)

build: configure
	cmake --build --preset $(PRESET)

test: NEEDS += test
test: build
	ctest --test-dir $(BUILD) --output-on-failure --exclude-regex '^lit$$'
	cmake --build --preset $(PRESET) --target check-lit

# MLIR's own libraries are not instrumented, and the tools end without freeing their modules.
sanitize:
	ASAN_OPTIONS=allocator_may_return_null=1:allow_user_poisoning=0:detect_leaks=0:verify_asan_link_order=0 \
	  $(MAKE) test PRESET=sanitized BUILD=build/sanitized

KERNELS := $(PYTHON) bench/kernels/compare.py --tenure build/bin/tenure
bench: NEEDS += bench
bench: build
	$(KERNELS) --json build/kernels.json
	$(KERNELS) --size small
	$(KERNELS) --threads 2
	$(KERNELS) --json build/further.json bench/kernels/further
	$(PYTHON) bench/kernels/chart.py build/kernels.json build/further.json > build/kernels.svg
	$(PYTHON) bench/tasks/compare.py --build build
	$(PYTHON) bench/scaling/compare.py --tenure-opt build/bin/tenure-opt

FIRST_SEED ?= 0
SEEDS ?= 20000
fuzz: NEEDS += test
fuzz: build
	$(PYTHON) fuzz/differential.py --first $(FIRST_SEED) --count $(SEEDS) --shrink build/failures
	$(PYTHON) fuzz/mutants.py --first $(FIRST_SEED) --count $$(($(SEEDS) / 50 + 1))

lint: NEEDS += test lint
lint: build
	scripts/lint.sh

docs: configure
	cmake --build --preset $(PRESET) --target pass-docs
	cp build/passes.md docs/passes.md

package: NEEDS += package
package: build
	cd build && cpack -G DEB
