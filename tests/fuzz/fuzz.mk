# `make fuzz` runs every fuzzer for FUZZ_SECONDS, and `make fuzz TARGETS="toml wheel"` those; see spec/robustness.md.
FUZZ_SECONDS ?= 600
TARGETS ?= elf gpu deflate archive wheel toml pattern record
FUZZ_SANITIZERS := -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer -O1

.PHONY: fuzz fuzzers
.PRECIOUS: $(BUILD)/tests/fuzz/%.o

$(BUILD)/%_fuzz: $(BUILD)/tests/fuzz/%_fuzz.o $(OBJECTS)
	$(call say,LINK,$@)$(LINK) -fsanitize=fuzzer $^ $(LIBS) -o $@

fuzzers:
	@$(MAKE) --no-print-directory BUILD=build/fuzz CC=clang SANITIZERS="$(FUZZ_SANITIZERS)" \
		build/fuzz/elf_fuzz build/fuzz/gpu_fuzz build/fuzz/deflate_fuzz build/fuzz/lua_fuzz

fuzz: fuzzers $(BUILD)/pkgrun $(BUILD)/test-lua
	@for target in $(TARGETS); do \
		tests/fuzz/run.sh $(BUILD) $$target build/fuzz/corpus/$$target -max_total_time=$(FUZZ_SECONDS) || exit; \
	done
