# `make bench-elf` times an edit and a strip of a 500 MB library against patchelf and binutils.
# LIBRARY=FILE takes a real library instead of a generated one.
.PHONY: bench-elf
bench-elf: $(BUILD)/pkgrun
	python3 tests/bench/elf.py $(BUILD)/pkgrun build/venv/bin/patchelf $(LIBRARY)
