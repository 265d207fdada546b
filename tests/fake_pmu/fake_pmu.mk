# The two programs again, with tests/fake_pmu/fake_pmu.c between them and the kernel.
FAKE_PMU := $(BUILD)/obj/tests/fake_pmu/fake_pmu.o
FAKE_PMU_WRAP := -Wl,--wrap=pt_kernel_real

$(BUILD)/tests/fake_pmu/perftape: $(REPORT_OBJECTS) $(RECORDER) $(FAKE_PMU) $(INTERNAL)
	$(call SAY,LD) $(LINK) $(FAKE_PMU_WRAP) $^ $(REPORT_LIBS) $(PT_LIBS) $(LDLIBS) -o $@

$(BUILD)/tests/fake_pmu/perftape-record: $(RECORD_OBJECTS) $(FAKE_PMU) $(INTERNAL)
	$(call SAY,LD) $(LINK) $(FAKE_PMU_WRAP) $^ $(PT_LIBS) $(LDLIBS) -o $@

test-programs: $(BUILD)/tests/fake_pmu/perftape $(BUILD)/tests/fake_pmu/perftape-record
