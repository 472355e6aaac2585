# A thin front to Meson. docs/building.md and docs/contributing.md describe
# the targets.

BUILD ?= build
PREFIX ?= /usr/local
LIBDIR ?= lib

# Real logs for the tests and benchmarks that can use them.
export QBID_DATA ?= $(abspath $(wildcard ../shared/data))

configure = pkgconfig/configure $(1) -Dprefix=$(PREFIX) -Dlibdir=$(LIBDIR) $(OPTIONS)
qbid = $(BUILD)/examples/qbid/qbid

.PHONY: all check install uninstall demo test lint format sanitize integration \
	bench fuzz dist deb rpm release-check clean
.NOTPARALLEL:

all:
	@$(call configure,$(BUILD)) -Dtests=disabled
	@ninja -C $(BUILD)

check:
	@$(call configure,$(BUILD)) -Dtests=enabled
	@tests/tools/run-tests $(BUILD)

install: all
	meson install -C $(BUILD) --no-rebuild
	@if [ -z "$(DESTDIR)" ] && [ -w /etc/ld.so.cache ]; then ldconfig; fi

uninstall:
	ninja -C $(BUILD) uninstall

demo:
	@pkgconfig/install-packages build
	@$(MAKE) --no-print-directory all
	@pkgconfig/demo $(qbid) $(if $(LOG),"$(LOG)")

test:
	@pkgconfig/install-packages build test
	@$(MAKE) --no-print-directory check

lint:
	@pkgconfig/install-packages build test integration bench lint
	@$(call configure,$(BUILD)/strict) -Dtests=disabled -Dwerror=true
	ninja -C $(BUILD)/strict
	@$(call configure,$(BUILD)/lint) -Dtests=enabled
	tests/tools/lint $(BUILD)/lint
	tests/tools/lint-scripts $(BUILD)/strict
	tests/tools/check-layers
	tests/tools/check-structure
	tests/tools/check-links docs README.md CHANGELOG.md
	tests/abi/check $(BUILD)/strict

format:
	find include lib examples tests -name '*.[ch]' | xargs clang-format -i

sanitize:
	@pkgconfig/install-packages build test
	@$(call configure,$(BUILD)/sanitize) -Dtests=enabled -Doptimization=1 \
		-Db_sanitize=address,undefined -Db_lundef=false
	@UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1 \
		tests/tools/run-tests $(BUILD)/sanitize

integration:
	@pkgconfig/install-packages build test integration
	@tests/tools/run-integration $(BUILD) $(ONLY)

# In a folder of its own, as Meson remembers that XGBoost was once missing.
bench:
	@pkgconfig/install-packages build test integration bench
	@$(call configure,$(BUILD)/bench) -Dtests=enabled
	meson test -C $(BUILD)/bench --benchmark --verbose $(ONLY)

fuzz:
	@pkgconfig/install-packages build test release
	tests/release/fuzz $(ONLY)

dist:
	pkgconfig/make-dist

deb rpm:
	@pkgconfig/install-packages build test $@
	pkgconfig/make-$@

release-check:
	@pkgconfig/install-packages build test integration lint deb rpm release
	@tests/tools/run-each tests/release $(ONLY)

clean:
	rm -rf $(BUILD)
