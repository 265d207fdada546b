# libiberty demangles names, if the compiler finds it. NO_LIBIBERTY=1 leaves it out. Only its two
# demanglers, whose licences allow linking into any program, and a table of characters are linked.
ifndef NO_LIBIBERTY
ifneq ($(filter /%,$(shell $(CC) -print-file-name=libiberty.a)),)
PT_CPPFLAGS += -DPT_HAVE_LIBIBERTY
REPORT_LIBS += -liberty
endif
endif
