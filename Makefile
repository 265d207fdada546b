# Honours CC, CFLAGS, CPPFLAGS, LDFLAGS, BUILD, PREFIX and DESTDIR.
BUILD ?= build
CFLAGS ?= -O2 -g
PYTHON ?= python3
MAKEFLAGS += --no-print-directory

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 \
	-Wno-format-nonliteral -Wno-missing-field-initializers -Wno-pass-failed -Wundef -Wvla $(if $(WERROR),-Werror)
PT_CPPFLAGS := -I. -Ilib/include -I$(BUILD)/gen -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64
PT_CFLAGS := -std=gnu11 -pthread -fPIC -fvisibility=hidden -ffunction-sections -fdata-sections \
	-ffp-contract=off -fno-math-errno -fopenmp-simd $(WARNINGS)
PT_LDFLAGS := -pthread -Wl,--gc-sections,--as-needed
PT_LIBS := -lzstd -lz -ldeflate -ljansson -lelf -lm
REPORT_LIBS := -ldl

sources = $(sort $(wildcard $(foreach dir,$1,$(dir)/*.c $(dir)/*/*.c)))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$1)
LIB_OBJECTS := $(call objects,$(call sources,lib format))
RECORD_OBJECTS := $(call objects,$(call sources,record))
REPORT_OBJECTS := $(call objects,$(call sources,report))
INTERNAL := $(BUILD)/obj/libinternal.a
# perftape stat reads the recorder's tables of options, and can run its code.
RECORDER := $(filter-out %/main.o,$(RECORD_OBJECTS))
PROGRAMS := $(BUILD)/bin/perftape $(BUILD)/bin/perftape-record

COMPILE = $(CC) $(PT_CPPFLAGS) $(CPPFLAGS) $(PT_CFLAGS) $(CFLAGS) -MMD -MP
LINK = $(CC) $(CFLAGS) $(PT_LDFLAGS) $(LDFLAGS)
# V=1 shows the commands.
SAY = $(if $(V),,@echo "  $1 $@";) mkdir -p $(@D);

.PHONY: all clean demo deps
.DELETE_ON_ERROR:
.SECONDARY:
all: $(PROGRAMS)

# Each folder can bring rules of its own.
include $(sort $(wildcard lib/*.mk lib/*/*.mk record/*.mk report/*.mk report/*/*.mk))
include tests/tests.mk $(sort $(wildcard tests/*/*.mk))

$(BUILD)/obj/%.o: %.c | $(filter deps,$(MAKECMDGOALS))
	$(call SAY,CC) $(COMPILE) -c $< -o $@

$(INTERNAL): $(LIB_OBJECTS)
	$(call SAY,AR) rm -f $@; $(AR) rcs $@ $^

$(BUILD)/bin/perftape: $(REPORT_OBJECTS) $(RECORDER) $(INTERNAL)
	$(call SAY,LD) $(LINK) $^ $(REPORT_LIBS) $(PT_LIBS) $(LDLIBS) -o $@

$(BUILD)/bin/perftape-record: $(RECORD_OBJECTS) $(INTERNAL)
	$(call SAY,LD) $(LINK) $^ $(PT_LIBS) $(LDLIBS) -o $@

deps:
	@CC='$(CC)' CPPFLAGS='$(CPPFLAGS)' sh .ci/deps

demo: all
	$(BUILD)/bin/perftape record -I 20 -o $(BUILD)/demo.ptape -- \
		sh -c 'seq 1000000 | sort -r | gzip | cksum'
	$(BUILD)/bin/perftape report $(BUILD)/demo.ptape

clean:
	rm -rf $(BUILD)

-include $(wildcard $(BUILD)/obj/*/*.d $(BUILD)/obj/*/*/*.d)
