# CMake and Ninja do the building. This file only gives the everyday commands short names.

BUILD ?= build
OPTIONS ?=
PREFIX ?= /usr/local
PYTHON ?= /usr/bin/python3
JOBS := $(shell getconf _NPROCESSORS_ONLN)
LINUXES := linux-x86_64 linux-arm64
CONFIGURE = cmake -S . -B $(BUILD) -G Ninja --log-level=WARNING $(OPTIONS)

.PHONY: all demo test test-browser test-emulator bench bench-check fuzz lint format install package clean
.PHONY: test-blender-4
.PHONY: samples web windows $(LINUXES) dist test-web test-windows $(LINUXES:%=test-%) check-macos

all:
	@$(CONFIGURE)
	@cmake --build $(BUILD) --target trowel

demo:
	@tools/need build
	@$(CONFIGURE)
	@cmake --build $(BUILD) --target trowel samples
	$(BUILD)/trowel convert $(BUILD)/sample-files/demo.cue -o out/demo

test:
	@tools/need build test $(if $(wildcard ../shared/corpus),blender)
	@tools/need-npm all
	@$(CONFIGURE) -DTROWEL_TESTS=ON
	@cmake --build $(BUILD)
	ctest --test-dir $(BUILD) -j $(JOBS) --output-on-failure $(if $(ONLY),-R '$(ONLY)')
	@[ -d ../shared/corpus ] || echo "The tests in tests/corpus were skipped: they need a corpus" \
		"of real games' files in ../shared/corpus. See docs/building.md."

test-browser: web
	@tools/need test browser
	tests/browser/run $(BUILD) '$(ONLY)'

test-emulator:
	@tools/need build test emulator
	@$(CONFIGURE)
	@cmake --build $(BUILD) --target trowel
	TROWEL_BUILD=$(abspath $(BUILD)) PYTHONPATH=tests $(PYTHON) -B -m unittest discover -v tests/emulator

# `make test` uses the machine's own Blender.
test-blender-4: samples
	@tools/need test
	@blender=$$(tools/need-blender) && PATH="$$blender:$$PATH" TROWEL_BUILD=$(abspath $(BUILD)) \
		PYTHONPATH=tests $(PYTHON) -B -m unittest discover -v tests/corpus 'test_blender_*.py'

bench: web windows
	@tools/need test bench browser wine
	@tools/need-npm all
	@cmake --build $(BUILD) --target bench-programs
	TROWEL_BUILD=$(abspath $(BUILD)) $(PYTHON) -B bench/run.py $(BENCH) $(ONLY)

bench-check: BENCH = --check
bench-check: bench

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

# Debian's emcc needs Debian's Node.js modules, where another build of Node.js does not look.
web: export NODE_PATH = /usr/share/nodejs
web: samples
	@tools/cross web -DTROWEL_SAMPLE_FILES=$(abspath $(BUILD))/sample-files $(OPTIONS)
	@cmake --build build-web --target trowel-html
	install -D -m 644 build-web/viewer/trowel.html dist/trowel.html

windows $(LINUXES):
	@tools/cross $@ $(OPTIONS)
	@cmake --build build-$@ --target release

dist: windows web $(LINUXES)
	blender/make-zip dist/trowel-blender.zip dist/trowel.exe
	cd dist && sha256sum trowel* >SHA256SUMS

test-web: web
	tests/cross/units build-web

test-windows: windows samples
	@tools/need test wine
	tests/windows/under-wine dist/trowel.exe tests/cross/units build-windows
	TROWEL_BUILD=$(abspath $(BUILD)) tests/windows/run dist/trowel.exe

$(LINUXES:%=test-%): test-%: % samples
	@tools/need qemu
	tests/cross/units build-$*
	tests/cross/same-bytes $(BUILD) build-$*

check-macos:
	@zig=$$(tools/need-conda zig=0.15) && export PATH="$$zig:$$PATH" && \
		tools/cross macos $(OPTIONS) && cmake --build build-macos --target trowel

clean:
	rm -rf $(BUILD) build-web build-windows build-linux-* build-macos dist
