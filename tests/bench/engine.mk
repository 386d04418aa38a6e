# `make bench-engine` times the step engine against find and make.
.PHONY: bench-engine
bench-engine: $(BUILD)/pkgrun
	python3 tests/bench/engine.py $(BUILD)/pkgrun
