# The page's style and script become lists of bytes, which page.c includes.
ASSETS := $(BUILD)/gen/page.css.inc $(BUILD)/gen/page.js.inc
GENERATED += $(ASSETS)

$(ASSETS): $(BUILD)/gen/%.inc: report/html/%
	$(call SAY,EMBED) od -An -v -tu1 $< >$@.bytes && sed 's/[0-9][0-9]*/&,/g' $@.bytes >$@

$(BUILD)/obj/report/html/page.o: $(ASSETS)

# Debian's eslint has its modules where only Debian's own node looks by itself.
.PHONY: lint-script
lint: lint-script
lint-script:
	$(if $(filter %.js,$(FILES)),@tsc --noEmit --allowJs --checkJs --strict --target es2020 \
		--typeRoots report/html $(filter %.js,$(FILES)))
	$(if $(filter %.js,$(FILES)),@NODE_PATH=/usr/share/nodejs eslint --format unix \
		$(filter %.js,$(FILES)))
