# Linters and other aids to development. `make lint T=FILE...` checks only those files.
COVERAGE := --coverage -fprofile-update=atomic -u __gcov_dump
SWEEP ?= /usr /opt

.PHONY: lint format coverage elf-sweep gpu-sweep

lint: $(BUILD)/pkgrun
	@tools/setup.sh lint
	@tools/lint.sh "$(T)" $(LANGUAGE) $(WARNINGS)
	@tools/check_recipes.sh $(BUILD)/pkgrun

format:
	clang-format -i $(or $(T),$(shell find src tests examples -name '*.[ch]' -not -path '*/build/*'))

# The flags go in as SANITIZERS, which reaches the compiler and the linker but not the builds that tests start.
coverage:
	@rm -f build/coverage/src/*.gcda build/coverage/src/*/*.gcda
	@$(MAKE) --no-print-directory test BUILD=build/coverage SANITIZERS="$(COVERAGE)"; status=$$?; \
		tools/coverage.sh build/coverage && exit $$status

# A long check of the ELF editor on this machine's libraries. SWEEP="DIR..." chooses them.
elf-sweep: $(BUILD)/pkgrun $(BUILD)/test-lua
	@$(RUN_LUA) tools/elf_sweep.lua $(SWEEP)

# Sets pkgrun beside cuobjdump on the CUDA toolkit's libraries, or on those in GPU_SWEEP="DIR...".
GPU_SWEEP ?= $(or $(CUDA_HOME),/usr/local/cuda)
gpu-sweep: $(BUILD)/pkgrun $(BUILD)/test-lua
	@$(RUN_LUA) tools/gpu_sweep.lua $(GPU_SWEEP)

# The page of the manual that comes from the program.
.PHONY: manual
manual: $(BUILD)/pkgrun
	$< help --findings-page > spec/findings.md
