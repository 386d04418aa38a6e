# `make fuzz-elf FUZZ_SECONDS=600` runs libFuzzer on the ELF reader and planners, under ASan and UBSan.
FUZZ_SECONDS ?= 10
.PHONY: fuzz-elf

build/fuzz/elf: tests/fuzz/elf_fuzz.c $(wildcard src/elf/* src/base/*) src/sys/content.c src/sys/file.c
	@mkdir -p $(@D)
	clang $(LANGUAGE) -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all $(filter %.c,$^) $(LIBS) -o $@

fuzz-elf: build/fuzz/elf
	tests/fuzz/elf_seeds.sh build/fuzz/elf-corpus
	$< -seed=1 -timeout=10 -max_total_time=$(FUZZ_SECONDS) -artifact_prefix=build/fuzz/ build/fuzz/elf-corpus
