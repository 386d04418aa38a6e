# `make bench` compares pkgrun with the tools that it replaces; see spec/speed.md. It is not a test.
# ROWS="pack graft" chooses rows, and BENCH_FLAGS takes the rest of `tests/bench/wheels --help`.
.PHONY: bench

bench: $(BUILD)/pkgrun
	build/venv/bin/python -B tests/bench/wheels --pkgrun $(BUILD)/pkgrun --work build/bench $(BENCH_FLAGS) $(ROWS)
