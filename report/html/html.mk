# The page's style and script become lists of bytes, which page.c includes.
ASSETS := $(BUILD)/gen/page.css.inc $(BUILD)/gen/page.js.inc
GENERATED += $(ASSETS)

# The script's modules become one script, each after those that it imports.
SCRIPTS := $(patsubst %,report/html/%.js,words slots chart heat busiest ruler chart_group pointing page)

$(BUILD)/gen/page.js.inc: $(SCRIPTS)
$(BUILD)/gen/page.css.inc: report/html/page.css
$(ASSETS):
	$(call SAY,EMBED) sed '/^import /d; s/^export //' $^ >$@.text && \
		od -An -v -tu1 $@.text >$@.bytes && sed 's/[0-9][0-9]*/&,/g' $@.bytes >$@

$(BUILD)/obj/report/html/page.o: $(ASSETS)

# Debian's eslint has its modules where only Debian's own node looks by itself.
.PHONY: lint-script
lint: lint-script
lint-script:
	$(if $(filter %.js,$(FILES)),@tsc --noEmit --allowJs --checkJs --strict --target es2020 \
		--typeRoots report/html $(filter %.js,$(FILES)))
	$(if $(filter %.js,$(FILES)),@NODE_PATH=/usr/share/nodejs eslint --format unix \
		$(filter %.js,$(FILES)))
