# `make static` gives $(BUILD)/static/bin/perftape-record: one file that needs no library.
# A static libelf needs the compression libraries after it.
STATIC_CFLAGS ?= -Os -fno-pic -fno-asynchronous-unwind-tables -fno-unwind-tables
STATIC_LDFLAGS ?= -s -Wl,-T,record/static.ld

.PHONY: static test-static
static:
	@$(MAKE) BUILD=$(BUILD)/static NO_LIBPFM=1 CFLAGS='$(CFLAGS) $(STATIC_CFLAGS)' \
		LDFLAGS='$(LDFLAGS) -static $(STATIC_LDFLAGS)' LDLIBS='$(LDLIBS) -lzstd -lz' \
		$(BUILD)/static/bin/perftape-record

# It is small, and records with threads and a repack to a file that the ordinary build reads.
test-static: static all
	test $$(wc -c <$(BUILD)/static/bin/perftape-record) -lt 3000000
	$(BUILD)/static/bin/perftape-record -n -o $(BUILD)/static/test.ptape -- sleep 2.1
	$(BUILD)/bin/perftape verify $(BUILD)/static/test.ptape
