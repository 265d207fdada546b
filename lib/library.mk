# libperftape. Only what libperftape.map lists is visible, in the static library too.
VERSION := $(shell sed -n 's/.*define PT_VERSION "\(.*\)"/\1/p' lib/include/perftape/base.h)
SONAME := libperftape.so.1
SHARED := $(BUILD)/lib/libperftape.so.$(VERSION)
ARCHIVE := $(BUILD)/lib/libperftape.a
OBJCOPY ?= $(shell $(CC) -print-prog-name=objcopy)

.PHONY: library
library: $(SHARED) $(ARCHIVE)
all: library

$(SHARED): $(LIB_OBJECTS) lib/libperftape.map
	$(call SAY,LD) $(LINK) -shared -Wl,-soname,$(SONAME),--version-script=lib/libperftape.map \
		$(LIB_OBJECTS) $(PT_LIBS) $(LDLIBS) -o $@
	@ln -sf $(@F) $(@D)/$(SONAME); ln -sf $(SONAME) $(@D)/libperftape.so

$(BUILD)/obj/libperftape.o: $(LIB_OBJECTS)
	$(call SAY,LD) $(CC) -r -nostdlib $^ -o $@ && $(OBJCOPY) --localize-hidden $@

$(ARCHIVE): $(BUILD)/obj/libperftape.o
	$(call SAY,AR) rm -f $@; $(AR) rcs $@ $<
