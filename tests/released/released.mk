# `make test-released` tests against the released version, which it builds from git's history.
RELEASED_COMMIT := 9c4cc69
RELEASED := $(BUILD)/released

# Only its own defaults apply to it, not this build's flags or folder.
$(RELEASED)/built:
	$(call SAY,GEN) git archive $(RELEASED_COMMIT) | tar -x -C $(@D)
	@env -u MAKEFLAGS -u CFLAGS $(MAKE) -s -j$$(nproc) -C $(@D) BUILD=build all \
		build/tests/tools/mktape >$(@D)/log 2>&1 || { cat $(@D)/log; exit 1; }
	@touch $@

.PHONY: test-released
test-released: test-programs
	@if git cat-file -e '$(RELEASED_COMMIT)^{commit}' 2>/dev/null; then \
		$(MAKE) $(RELEASED)/built && \
		BUILD=$(abspath $(BUILD)) $(PYTHON) -B tests/run.py --released; \
	else echo "skipped: git's history does not have $(RELEASED_COMMIT)"; fi
