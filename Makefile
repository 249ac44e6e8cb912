# CMake and Ninja do the building. This file only gives the everyday commands short names.

BUILD ?= build
OPTIONS ?=
PYTHON ?= /usr/bin/python3
JOBS := $(shell getconf _NPROCESSORS_ONLN)
CONFIGURE = cmake -S . -B $(BUILD) -G Ninja --log-level=WARNING $(OPTIONS)

.PHONY: all demo test bench lint format clean

all:
	@$(CONFIGURE)
	@cmake --build $(BUILD) --target trowel

demo:
	@tools/need build
	@$(CONFIGURE)
	@cmake --build $(BUILD) --target trowel samples
	$(BUILD)/trowel convert $(BUILD)/sample-files/demo.cue -o out/demo

test:
	@tools/need build test
	@$(CONFIGURE) -DTROWEL_TESTS=ON
	@cmake --build $(BUILD)
	ctest --test-dir $(BUILD) -j $(JOBS) --output-on-failure $(if $(ONLY),-R '$(ONLY)')

bench:
	@tools/need build test bench
	@$(CONFIGURE)
	@cmake --build $(BUILD) --target bench-programs
	TROWEL_BUILD=$(abspath $(BUILD)) $(PYTHON) -B bench/run.py $(ONLY)

lint:
	@tools/need build test lint
	@$(CONFIGURE) -DTROWEL_TESTS=ON
	tools/lint $(BUILD) $(ONLY)

format:
	git ls-files --cached --others --exclude-standard '*.[ch]' | xargs clang-format -i

clean:
	rm -rf $(BUILD)
