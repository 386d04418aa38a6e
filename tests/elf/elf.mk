# Long checks of the ELF editor, run by hand. `make elf-sweep SWEEP="DIR..."` chooses the libraries.
SWEEP ?= /usr /opt
RUN_LUA = PKGRUN_ROOT=$(CURDIR) PKGRUN_BUILD=$(abspath $(BUILD)) LUA_PATH='tests/?.lua;;' $(BUILD)/test-lua

.PHONY: elf-sweep elf-table

elf-sweep: $(BUILD)/pkgrun $(BUILD)/test-lua
	@$(RUN_LUA) tests/elf/sweep.lua $(SWEEP)

elf-table: $(BUILD)/pkgrun $(BUILD)/test-lua
	@$(RUN_LUA) tests/elf/table.lua
