# Installing and packaging: the programs, the library, the manual and the completions.
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
UNITDIR ?= $(PREFIX)/lib/systemd/system
DOCDIR = $(DATADIR)/doc/perftape

MAN_PAGES := $(patsubst docs/man/%.scd,$(BUILD)/man/%,$(wildcard docs/man/*.scd))
MANUAL := README.md LICENSE $(wildcard docs/*.md docs/*.png docs/examples/*.c)

# MODE:SOURCE:DESTINATION, so that installing and uninstalling cannot disagree.
into = $(foreach file,$2,$1:$(file):$3/$(notdir $(file)))
INSTALLED = $(call into,755,$(PROGRAMS),$(BINDIR)) \
	$(call into,644,$(SHARED) $(ARCHIVE),$(LIBDIR)) \
	$(call into,644,$(BUILD)/perftape.pc,$(LIBDIR)/pkgconfig) \
	$(call into,644,$(BUILD)/perftape.service,$(UNITDIR)) \
	$(call into,644,$(wildcard lib/include/perftape/*.h),$(INCLUDEDIR)/perftape) \
	$(foreach n,1 3,$(call into,644,$(filter %.$n,$(MAN_PAGES)),$(DATADIR)/man/man$n)) \
	644:docs/completion/perftape.bash:$(DATADIR)/bash-completion/completions/perftape \
	644:docs/completion/perftape.zsh:$(ZSHDIR)/_perftape \
	$(foreach file,$(MANUAL),644:$(file):$(DOCDIR)/$(file))
ZSHDIR ?= $(DATADIR)/zsh/site-functions
LINKS = $(LIBDIR)/$(SONAME) $(LIBDIR)/libperftape.so
part = $(word $1,$(subst :, ,$2))

.PHONY: man install uninstall dist deb
man: $(MAN_PAGES)

$(BUILD)/man/%: docs/man/%.scd | $(filter deps,$(MAKECMDGOALS))
	$(call SAY,MAN) scdoc <$< >$@

install: all man
	@sed -e 's|@LIBDIR@|$(LIBDIR)|; s|@INCLUDEDIR@|$(INCLUDEDIR)|' -e 's|@VERSION@|$(VERSION)|' \
		-e 's|@LIBS@|$(PT_LIBS) -lz|' lib/perftape.pc.in >$(BUILD)/perftape.pc.new
	@mv -f $(BUILD)/perftape.pc.new $(BUILD)/perftape.pc
	@sed 's|@BINDIR@|$(BINDIR)|' record/perftape.service.in >$(BUILD)/perftape.service.new
	@mv -f $(BUILD)/perftape.service.new $(BUILD)/perftape.service
	@set -e; $(foreach item,$(INSTALLED),install -D -m $(call part,1,$(item)) \
		$(call part,2,$(item)) '$(DESTDIR)$(call part,3,$(item))';)
	@set -e; $(foreach link,$(LINKS),ln -sf $(notdir $(SHARED)) '$(DESTDIR)$(link)';)
	@echo "installed in $(DESTDIR)$(PREFIX)"

uninstall:
	@rm -f $(foreach item,$(INSTALLED),'$(DESTDIR)$(call part,3,$(item))') $(LINKS:%='$(DESTDIR)%')
	@for folder in $(INCLUDEDIR)/perftape $(DOCDIR)/docs/examples $(DOCDIR)/docs $(DOCDIR); do \
		[ ! -d '$(DESTDIR)'"$$folder" ] || rmdir '$(DESTDIR)'"$$folder"; done

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=perftape-$(VERSION)/ -o $(BUILD)/perftape-$(VERSION).tar.gz HEAD

DEB := $(abspath $(BUILD))/deb
DEB_ROOT := $(DEB)/debian/perftape
deb: all man
	@rm -rf $(DEB)
	@$(MAKE) install DESTDIR=$(DEB_ROOT) PREFIX=/usr ZSHDIR=/usr/share/zsh/vendor-completions \
		LIBDIR=/usr/lib/$$(dpkg-architecture -qDEB_HOST_MULTIARCH)
	@sh lib/deb.sh $(DEB) $(VERSION) $(abspath $(BUILD))
