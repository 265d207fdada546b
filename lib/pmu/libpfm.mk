# libpfm4 is used if its header is there, and loaded when a name needs it. NO_LIBPFM=1 leaves it out.
ifdef NO_LIBPFM
PT_CPPFLAGS += -DPT_NO_LIBPFM
else
PT_LIBS += -ldl
endif
