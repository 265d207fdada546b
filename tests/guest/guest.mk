# `make test-guest` cross-builds for arm64 and runs tests/guest/test_*.py on an emulated machine.
GUEST_CC ?= aarch64-linux-gnu-gcc
GUEST_BUILD := $(BUILD)/guest
GUEST_MISSING = $(strip $(foreach tool,$(GUEST_CC) qemu-system-aarch64 cpio, \
	$(if $(shell command -v $(tool)),,$(tool))))

$(BUILD)/tests/guest/loop: tests/guest/loop.S
	$(call SAY,AS) $(CC) -static -nostdlib $< -o $@

.PHONY: test-guest bench-guest guest-programs
guest-programs:
	@sysroot=$$(tests/guest/guest-run --sysroot) && \
	$(MAKE) -s $(if $(findstring -j,$(MAKEFLAGS)),,-j$$(nproc)) BUILD=$(GUEST_BUILD) \
		CC="$(GUEST_CC) --sysroot=$$sysroot" CFLAGS=-O2 CPPFLAGS= LDFLAGS= LDLIBS= all \
		$(addprefix $(GUEST_BUILD)/tests/,guest/loop workloads/faults workloads/threads \
			workloads/children) >/dev/null

test-guest: all
	$(if $(GUEST_MISSING),,@$(MAKE) guest-programs)
	@BUILD=$(abspath $(BUILD)) GUEST_MISSING='$(GUEST_MISSING)' PYTHONPATH=tests/support \
		$(PYTHON) -B tests/guest/guest.py $(TESTS)

bench-guest: guest-programs
	@BUILD=$(abspath $(BUILD)) PYTHONPATH=tests/support $(PYTHON) -B tests/guest/many_cpus.py
