# Tests and linters. `make test T=FILE...` runs only those files, and `make lint T=FILE...` checks only those.
UNIT_TESTS := $(wildcard tests/unit/*_test.c)
QUICK_TESTS := $(wildcard tests/e2e/*_spec.lua tests/lua/*_spec.lua) $(UNIT_TESTS)
SLOW_TESTS := $(wildcard tests/e2e/*/*_spec.lua)
TESTS := $(or $(T),$(if $(SANITIZE),,$(SLOW_TESTS)) $(QUICK_TESTS))
COVERAGE := --coverage -fprofile-update=atomic -u __gcov_dump

.PHONY: test coverage lint format
.SECONDARY: $(UNIT_TESTS:%.c=$(BUILD)/%.o)

$(BUILD)/test-lua: $(BUILD)/tests/support/lua_host.o $(OBJECTS)
	$(LINK) $^ $(LIBS) -o $@

$(BUILD)/tests/unit/%_test: $(BUILD)/tests/unit/%_test.o $(OBJECTS)
	$(LINK) $^ $(LIBS) -lcmocka -o $@

test: $(BUILD)/pkgrun $(BUILD)/test-lua $(patsubst %.c,$(BUILD)/%,$(filter %.c,$(TESTS)))
	@tests/support/run.sh $(BUILD) $(TESTS)

# The flags go in as SANITIZERS, which reaches the compiler and the linker but not the builds that tests start.
coverage:
	@rm -f build/coverage/src/*.gcda build/coverage/src/*/*.gcda
	@$(MAKE) --no-print-directory test BUILD=build/coverage SANITIZERS="$(COVERAGE)"; status=$$?; \
		tests/support/coverage.sh build/coverage && exit $$status

lint: $(BUILD)/pkgrun
	@tests/support/setup.sh lint
	@tests/support/lint.sh "$(T)" $(LANGUAGE) $(WARNINGS)
	@tests/support/check_recipes.sh $(BUILD)/pkgrun

format:
	clang-format -i $(or $(T),$(shell find src tests examples -name '*.[ch]' -not -path '*/build/*'))
