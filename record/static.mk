# `make static` gives $(BUILD)/static/bin/perftape-record: one file that needs no library.
# A static libelf needs the compression libraries after it.
STATIC_CFLAGS ?= -Os -fno-asynchronous-unwind-tables -fno-unwind-tables
STATIC_LDFLAGS ?= -s -Wl,-T,record/static.ld

.PHONY: static
static:
	@$(MAKE) BUILD=$(BUILD)/static NO_LIBPFM=1 CFLAGS='$(CFLAGS) $(STATIC_CFLAGS)' \
		LDFLAGS='$(LDFLAGS) -static $(STATIC_LDFLAGS)' LDLIBS='$(LDLIBS) -lzstd -lz' \
		$(BUILD)/static/bin/perftape-record
