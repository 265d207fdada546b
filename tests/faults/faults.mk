# The two programs and a user of the library again,
# with tests/faults/inject.c between them and the C library.
comma := ,
WRAPPED := $(addprefix -Wl$(comma)--wrap=,malloc calloc realloc strdup read pread64 write \
	open64 linkat renameat2 unlink)
INJECT := $(BUILD)/obj/tests/faults/inject.o

$(BUILD)/tests/faulty/perftape: $(REPORT_OBJECTS) $(RECORDER) $(INJECT) $(INTERNAL)
	$(call SAY,LD) $(LINK) $(WRAPPED) $^ $(REPORT_LIBS) $(PT_LIBS) $(LDLIBS) -o $@

$(BUILD)/tests/faulty/perftape-record: $(RECORD_OBJECTS) $(INJECT) $(INTERNAL)
	$(call SAY,LD) $(LINK) $(WRAPPED) $^ $(PT_LIBS) $(LDLIBS) -o $@

$(BUILD)/tests/faulty/library_rows: $(BUILD)/obj/tests/tools/library_rows.o $(INJECT) $(INTERNAL)
	$(call SAY,LD) $(LINK) $(WRAPPED) $^ $(PT_LIBS) $(LDLIBS) -o $@

test-programs: $(addprefix $(BUILD)/tests/faulty/,perftape perftape-record library_rows)
