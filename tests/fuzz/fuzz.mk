# `make fuzz` runs each target for FUZZ_SECONDS; `make fuzz-tape` runs one.
# tests/fuzz/inputs/NAME holds seeds and past failures, and tests/fuzz/NAME.dict useful words.
# The golden recordings are the seeds of `tape`.
FUZZ_SECONDS ?= 600
FUZZ_FLAGS ?= -max_total_time=$(FUZZ_SECONDS)
FUZZ_BUILD ?= $(BUILD)/fuzz
FUZZ_NAMES := $(patsubst tests/fuzz/%.c,%,$(wildcard tests/fuzz/*.c))
FUZZ_CFLAGS := -O1 -g1 -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all

# No fuzzer needs report/, and building that too would take half as long again.
$(BUILD)/obj/libfuzzable.a: $(call objects,$(wildcard tests/support/*.c)) $(RECORDER)
	$(call SAY,AR) rm -f $@; $(AR) qcs $@ $^

$(BUILD)/fuzzers/%: $(BUILD)/obj/tests/fuzz/%.o $(BUILD)/obj/libfuzzable.a $(INTERNAL)
	$(call SAY,LD) $(LINK) -fsanitize=fuzzer $^ -lcmocka $(PT_LIBS) $(LDLIBS) -o $@

.PHONY: fuzz fuzzers $(FUZZ_NAMES:%=fuzz-%)
fuzz: $(FUZZ_NAMES:%=fuzz-%)

fuzzers:
	@$(MAKE) BUILD=$(FUZZ_BUILD) CC=clang NO_LIBPFM=1 CFLAGS='$(FUZZ_CFLAGS)' \
		$(FUZZ_NAMES:%=$(FUZZ_BUILD)/fuzzers/%)

$(FUZZ_NAMES:%=fuzz-%): fuzz-%: fuzzers
	@mkdir -p $(FUZZ_BUILD)/corpus/$*
	@$(FUZZ_BUILD)/fuzzers/$* $(FUZZ_FLAGS) -timeout=20 -artifact_prefix=$(FUZZ_BUILD)/$*- \
		$(addprefix -dict=,$(wildcard tests/fuzz/$*.dict)) $(FUZZ_BUILD)/corpus/$* \
		$(wildcard tests/fuzz/inputs/$*) $(if $(filter tape,$*),tests/data/golden) >$(FUZZ_BUILD)/$*.log 2>&1 || \
		{ tail -n 60 $(FUZZ_BUILD)/$*.log; exit 1; }
	@echo "fuzz $*: $$(tail -n 1 $(FUZZ_BUILD)/$*.log)"
