# `make test` runs everything; TESTS='codec test_report' runs the tests with such names.
UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/unit/%,$(wildcard tests/unit/*.c))
TEST_TOOLS := $(patsubst tests/tools/%.c,$(BUILD)/tests/tools/%,$(wildcard tests/tools/*.c))
WORKLOADS := $(patsubst tests/workloads/%.c,$(BUILD)/tests/workloads/%,$(wildcard tests/workloads/*.c))
TESTABLE := $(BUILD)/obj/libtestable.a

$(TESTABLE): $(call objects,$(wildcard tests/support/*.c)) \
		$(filter-out %/main.o,$(RECORD_OBJECTS) $(REPORT_OBJECTS))
	$(call SAY,AR) rm -f $@; $(AR) qcs $@ $^

$(UNIT_TESTS) $(TEST_TOOLS): $(BUILD)/tests/%: $(BUILD)/obj/tests/%.o $(TESTABLE) $(INTERNAL)
	$(call SAY,LD) $(LINK) $^ -lcmocka $(REPORT_LIBS) $(PT_LIBS) $(LDLIBS) -o $@

# Workloads have known counts, which a sanitizer would change.
$(BUILD)/tests/workloads/%: tests/workloads/%.c | $(filter deps,$(MAKECMDGOALS))
	$(call SAY,CC) $(CC) -D_GNU_SOURCE -std=gnu11 -O2 -g -pthread $(WARNINGS) $(WORKLOAD_FLAGS) $< -o $@

chosen = $(if $(TESTS),$(foreach file,$1,$(if $(strip $(foreach word,$(TESTS),$(findstring $(word),$(file)))),$(file))),$1)

.PHONY: test test-programs test-package bench lint format
test-programs: all $(sort $(call chosen,$(UNIT_TESTS))) $(TEST_TOOLS) $(WORKLOADS)

test: test-programs
	@BUILD=$(abspath $(BUILD)) $(PYTHON) -B tests/run.py $(TESTS)

# Installs from a clone of what is committed, and from its Debian package.
test-package:
	@BUILD=$(abspath $(BUILD)) $(PYTHON) -B tests/run.py --package

bench: test-programs
	@BUILD=$(abspath $(BUILD)) PYTHONPATH=tests/support $(PYTHON) -B tests/bench/bench.py $(BENCH)

# FILES='a.c b.py' narrows these two.
FILES ?= $(shell find lib format record report tests docs .ci -type f -not -path 'tests/data/*' \
	-not -path 'tests/fuzz/inputs/*')
C_FILES = $(filter %.c %.h,$(FILES))
TIDIED = $(patsubst %,$(BUILD)/tidy/%.ok,$(filter %.c,$(FILES)))
SCRIPTS = $(shell grep -lIE '^\#!.*\b(ba)?sh$$|^\# shellcheck shell=' $(FILES))
TYPED = $(filter-out $(wildcard tests/*/test_*.py),$(filter %.py,$(FILES)))

$(BUILD)/tidy/%.ok: % .clang-tidy $(GENERATED)
	$(call SAY,TIDY) clang-tidy --quiet $< -- $(PT_CPPFLAGS) -std=gnu11 >$@.log 2>&1 || \
		{ cat $@.log; exit 1; }; touch $@

lint: $(TIDIED)
	$(if $(C_FILES),@clang-format --dry-run -Werror $(C_FILES))
	$(if $(SCRIPTS),@shellcheck $(SCRIPTS))
	$(if $(filter %.py,$(FILES)),@flake8 $(filter %.py,$(FILES)))
	$(if $(TYPED),@MYPYPATH=tests/support mypy --strict --cache-dir=$(BUILD)/mypy $(TYPED))

format:
	$(if $(C_FILES),@clang-format -i $(C_FILES))
