# `make test T=FILE...` runs only those files. A file with the tag #slow starts first, and gets no sanitizers.
UNIT_TESTS := $(wildcard tests/src/*/*_test.c)
SPECS := $(sort $(wildcard tests/*_spec.lua tests/*/*_spec.lua tests/src/*/*_spec.lua))
SLOW_TAG := \#slow
SLOW_TESTS := $(shell grep -l 'describe.* $(SLOW_TAG)' $(SPECS) </dev/null)
TESTS := $(or $(T),$(if $(SANITIZE),,$(SLOW_TESTS)) $(filter-out $(SLOW_TESTS),$(SPECS)) $(UNIT_TESTS))
# Runs a script that uses tests/support/.
RUN_LUA = PKGRUN_ROOT=$(CURDIR) PKGRUN_BUILD=$(abspath $(BUILD)) LUA_PATH='tests/?.lua;;' $(BUILD)/test-lua

.PHONY: test list-tests
.SECONDARY: $(UNIT_TESTS:%.c=$(BUILD)/%.o)

$(BUILD)/test-lua: $(BUILD)/tests/support/lua_host.o $(OBJECTS)
	$(call say,LINK,$@)$(LINK) $^ $(LIBS) -o $@

$(BUILD)/tests/src/%_test: $(BUILD)/tests/src/%_test.o $(OBJECTS)
	$(call say,LINK,$@)$(LINK) $^ $(LIBS) -lcmocka -o $@

test: $(BUILD)/pkgrun $(BUILD)/test-lua $(patsubst %.c,$(BUILD)/%,$(filter %.c,$(TESTS)))
	@tests/support/run.sh $(BUILD) $(TESTS)

list-tests:
	@echo $(TESTS)
