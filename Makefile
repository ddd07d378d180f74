# Short cuts around CMake. Plain `make` installs nothing; every other target sets up what it needs.
#
#   make            build everything that this machine's libraries allow, into build/
#   make demo       build the command, and run the depth job on every device present
#   make test       run the tests            (CTEST_ARGS, PYTEST_ARGS)
#   make test-big   run the slow and large tests, and those of GPU frameworks (PYTHON)
#   make test-address, make test-threads   run tests under sanitizers (CTEST_ARGS, PYTEST_ARGS)
#   make test-arm   cross-compile for AArch64, and run tests under QEMU (CTEST_ARGS)
#   make fuzz       run one fuzzer           (FUZZER, FUZZ_ARGS)
#   make lint       check includes, format, C and Python
#   make generate   renew the code and the page that are made from the table of operations
#   make bench      time pixfuse beside its peers (BENCH_ARGS='--help')
#   make install    install what `make` builds (PREFIX, DESTDIR)

BUILD ?= build
JOBS ?= $(shell nproc)
CMAKE_ARGS ?=
PREFIX ?= /usr/local
FUZZER ?= api
FUZZ_ARGS ?= -max_total_time=1200

build := $(abspath $(BUILD))
venv := $(build)/venv
arm := $(build)/arm

# Asked when a recipe runs, since set-up may just have installed Ninja.
generator = $$(command -v ninja >/dev/null && echo Ninja || echo 'Unix Makefiles')

# Configuring every time picks up libraries that were installed since the last build.
compile = CMAKE_GENERATOR="$(generator)" \
	cmake -S . -B "$(build)" --log-level=WARNING $(CMAKE_ARGS) && \
	MAKEFLAGS= cmake --build "$(build)" --parallel $(JOBS)

test_env = PATH="$(venv)/bin:$$PATH" PIXFUSE_BUILD="$(build)" \
	LD_LIBRARY_PATH="$${LD_LIBRARY_PATH:+$$LD_LIBRARY_PATH:}$(venv)/nvrtc"
ctest = $(test_env) ctest --test-dir "$(build)" --output-on-failure --no-tests=error $(CTEST_ARGS)

# A quick run leaves out the command line, and so has no need of its peers.
bench_programs = $(if $(findstring --quick,$(BENCH_ARGS)),,with-programs)

.PHONY: all demo test test-big test-setup sanitizers-setup test-address test-threads fuzz
.PHONY: build-sanitized arm-setup build-arm test-arm lint-setup lint generate bench install clean
.NOTPARALLEL:

all:
	@$(compile)

demo:
	@scripts/install-packages build formats viewer
	@$(compile) --target demo pixfuse_installable
	@"$(build)/demo"

test-setup:
	@scripts/install-packages build formats viewer display test
	@scripts/make-venv "$(venv)" test
	@scripts/provide-nvrtc "$(venv)"

test: test-setup all
	@$(ctest) --parallel $(JOBS) --label-exclude '^big$$'
	@$(test_env) python -m pytest $(PYTEST_ARGS)

test-big: test-setup all
	@$(ctest) --parallel $(JOBS) --label-regex '^big$$'
	@$(test_env) $(or $(PYTHON),python) -m pytest tests/python/test_frameworks.py \
		tests/python/test_torch.py $(PYTEST_ARGS)

sanitizers-setup:
	@scripts/install-packages build formats test sanitizers

build-sanitized: sanitizers-setup
	@scripts/sanitize "$(build)" $(JOBS) build-address
	@scripts/sanitize "$(build)" $(JOBS) build-thread

test-address: test-setup sanitizers-setup
	@scripts/sanitize "$(build)" $(JOBS) address $(CTEST_ARGS)
	@$(test_env) scripts/sanitize "$(build)" $(JOBS) cli $(PYTEST_ARGS)

test-threads: sanitizers-setup
	@scripts/sanitize "$(build)" $(JOBS) thread $(CTEST_ARGS)

arm-setup:
	@scripts/install-packages build arm
	@scripts/unpack-arm-packages "$(arm)/root"
	@cmake -S . -B "$(arm)" -G Ninja --log-level=ERROR --no-warn-unused-cli \
		-DPIXFUSE_WERROR=ON -DPIXFUSE_PYTHON=OFF \
		-DCMAKE_TOOLCHAIN_FILE=cmake/aarch64-linux-gnu.cmake -DCMAKE_CUDA_COMPILER= \
		-DPIXFUSE_ARM_ROOT="$(arm)/root" -DPIXFUSE_HOST_BUILD="$(build)"

build-arm: arm-setup
	@MAKEFLAGS= cmake --build "$(arm)" --parallel $(JOBS) --target arm_tests

test-arm: build-arm
	@scripts/install-packages test
	@$(compile) --target recorders
	@ctest --test-dir "$(arm)" --output-on-failure --no-tests=error --parallel $(JOBS) \
		--label-regex '^arm$$' $(CTEST_ARGS)

fuzz: sanitizers-setup
	@scripts/sanitize "$(build)" $(JOBS) fuzz $(FUZZER) $(FUZZ_ARGS)

# clang-tidy sees only what is built, so this needs the tests' libraries and the ARM build too.
lint-setup: test-setup arm-setup
	@scripts/install-packages lint
	@scripts/make-venv "$(venv)" lint

lint: lint-setup all
	@scripts/lint "$(build)" $(JOBS)

# The results are in git, so that a build needs no Python.
generate:
	@scripts/install-packages build test
	@$(compile) --target pixfuse_cli pixfuse-python
	@"$(build)/pixfuse" help --print reference > docs/reference.md
	@PYTHONPATH="$(build)/python" python3 -P python/make_stubs.py python/pixfuse
	@PYTHONPATH="$(build)/python" python3 -P python/make_calls.py

# Standard output holds only the results, so that --json can be piped.
bench:
	@python=$$(scripts/bench-python "$(build)/bench-venv" $(bench_programs)) && \
	{ $(compile) --target bench; } >&2 && \
	PIXFUSE_BUILD="$(build)" "$$python" -m bench $(BENCH_ARGS)

install:
	@$(compile) --target pixfuse_installable
	@DESTDIR="$(DESTDIR)" cmake --install "$(build)" --prefix "$(PREFIX)"

clean:
	rm -rf "$(build)"
