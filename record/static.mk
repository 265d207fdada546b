# `make static` gives $(BUILD)/static/bin/perftape-record: one file that needs no library.
# A static libelf needs the compression libraries after it.
.PHONY: static
static:
	@$(MAKE) BUILD=$(BUILD)/static NO_LIBPFM=1 LDFLAGS='$(LDFLAGS) -static -s' \
		LDLIBS='$(LDLIBS) -lzstd -lz' $(BUILD)/static/bin/perftape-record
