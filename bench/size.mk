# The figures and pictures of spec/size.md. They download published wheels with pip into SIZE_WHEELS.
.PHONY: bench-size bench-size-estimates bench-size-install size-pictures

SIZE_WHEELS ?= build/bench-size
SIZE_BENCH = PYTHONPATH=bench/wheels build/venv/bin/python -B bench/size.py $(BUILD)/pkgrun $(SIZE_WHEELS)

# Times `split` and `size` against `check`.
bench-size: $(BUILD)/pkgrun
	$(SIZE_BENCH) times

# Carries out each remedy that `size` names, and sets the saving beside the estimate. It takes some minutes.
bench-size-estimates: $(BUILD)/pkgrun
	$(SIZE_BENCH) estimates

# Runs examples/dali, and installs, loads, upgrades and removes its wheels with pip and uv.
bench-size-install: $(BUILD)/pkgrun
	$(SIZE_BENCH) install

size-pictures: $(BUILD)/pkgrun
	$(SIZE_BENCH) download
	PATH="$(abspath $(BUILD)):$$PATH" build/venv/bin/python tools/pictures/terminal.py --directory $(SIZE_WHEELS) \
		'pkgrun size nvidia_dali_cuda130-*.whl' > $(BUILD)/size.svg
	$(BUILD)/pkgrun size $(SIZE_WHEELS)/nvidia_dali_cuda130-*.whl --html $(BUILD)/size.html > /dev/null
	sed -n '/class="whole"/,$$p' $(BUILD)/size.html | sed -n '/^<svg/,/^<.svg/p' > spec/treemap.svg
	mv $(BUILD)/size.svg spec/size.svg
