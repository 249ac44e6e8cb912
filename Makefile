# CMake and Ninja do the building. This file only gives the everyday commands short names.

BUILD ?= build
OPTIONS ?=
PREFIX ?= /usr/local
PYTHON ?= /usr/bin/python3
JOBS := $(shell getconf _NPROCESSORS_ONLN)
CONFIGURE = cmake -S . -B $(BUILD) -G Ninja --log-level=WARNING $(OPTIONS)

.PHONY: all demo test test-browser bench fuzz lint format install package clean
.PHONY: samples web windows linux-x86_64 linux-arm64 dist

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

test-browser: web
	@tools/need test browser
	tests/browser/run $(BUILD) '$(ONLY)'

bench:
	@tools/need build test bench
	@$(CONFIGURE)
	@cmake --build $(BUILD) --target bench-programs
	TROWEL_BUILD=$(abspath $(BUILD)) $(PYTHON) -B bench/run.py $(ONLY)

fuzz:
	@tools/need build fuzz
	@CC=clang cmake -S . -B $(BUILD)-fuzz -G Ninja --log-level=WARNING -DTROWEL_FUZZ=ON $(OPTIONS)
	@cmake --build $(BUILD)-fuzz --target fuzz-trowel fuzz-seeds
	fuzz/run $(BUILD)-fuzz $(or $(SECONDS_EACH),300) $(ONLY)

lint:
	@tools/need build test lint
	@$(CONFIGURE) -DTROWEL_TESTS=ON
	tools/lint $(BUILD) '$(ONLY)'

format:
	git ls-files --cached --others --exclude-standard '*.[ch]' | xargs clang-format -i

install:
	@tools/need build
	@$(CONFIGURE)
	@cmake --build $(BUILD) --target installed-files
	cmake --install $(BUILD) --prefix '$(PREFIX)' --strip

package:
	@tools/need build package
	@$(CONFIGURE)
	@cmake --build $(BUILD) --target installed-files
	cpack --config $(BUILD)/CPackConfig.cmake -B $(BUILD)/packages

samples:
	@tools/need build
	@$(CONFIGURE)
	@cmake --build $(BUILD) --target trowel samples

web: samples
	@tools/cross web -DTROWEL_SAMPLE_FILES=$(abspath $(BUILD))/sample-files $(OPTIONS)
	@cmake --build build-web --target trowel-html
	install -D -m 644 build-web/viewer/trowel.html dist/trowel.html

windows linux-x86_64 linux-arm64:
	@tools/cross $@ $(OPTIONS)
	@cmake --build build-$@ --target release

dist: windows web linux-x86_64 linux-arm64
	cd dist && sha256sum trowel* >SHA256SUMS

clean:
	rm -rf $(BUILD) build-web build-windows build-linux-* build-macos dist
