# Benchmarks, and comparisons with the tools that pkgrun replaces. They are run by hand, and are no tests.
.PHONY: bench bench-release bench-elf bench-engine bench-cache compare elf-table

# Times pkgrun against auditwheel and wheel.
# ROWS="pack graft" chooses rows, and BENCH_FLAGS takes the rest of `bench/wheels --help`.
BENCH_WORK ?= build/bench
WHEEL_BENCH = build/venv/bin/python -B bench/wheels --work $(BENCH_WORK) $(BENCH_FLAGS) $(ROWS)
bench: $(BUILD)/pkgrun
	$(WHEEL_BENCH) --pkgrun $<

# The figures of spec/speed.md: the same for the released program, with its pinned libraries.
bench-release: $(BUILD)/pkgrun
	$< wheel.lua tarball-linux-x86_64
	rm -rf build/bench-release && mkdir build/bench-release
	tar -xf dist/pkgrun-$(VERSION)-linux-x86_64.tar.gz -C build/bench-release --strip-components=1
	$(WHEEL_BENCH) --pkgrun build/bench-release/bin/pkgrun

# Times an edit and a strip of a 500 MB library against patchelf and binutils.
# LIBRARY=FILE takes a real library instead of a generated one.
bench-elf: $(BUILD)/pkgrun
	python3 bench/elf.py $(BUILD)/pkgrun build/venv/bin/patchelf $(LIBRARY)

# Times the step engine against find and make.
bench-engine: $(BUILD)/pkgrun
	python3 bench/engine.py $(BUILD)/pkgrun

# Times a build that comes from a shared cache, against curl and sha256sum.
bench-cache: $(BUILD)/pkgrun
	python3 bench/cache.py $(BUILD)/pkgrun build/nginx/usr/sbin/nginx

# Sets pkgrun beside auditwheel and the loader on published wheels, and on three built from source. It downloads into
# build/compare. ONLY=published, ONLY=loader or ONLY=source runs one part.
compare: $(BUILD)/pkgrun
	build/venv/bin/python bench/compare.py $(BUILD)/pkgrun build/compare $(ONLY)

# Sets pkgrun beside patchelf on the output of each toolchain.
elf-table: $(BUILD)/pkgrun $(BUILD)/test-lua
	@$(RUN_LUA) bench/elf_table.lua

# What listing the GPUs adds to the check of published wheels, and what pruning saves. It downloads them with pip into
# build/bench-gpu, unless WHEELS names others.
.PHONY: bench-gpu
GPU_PROJECTS := torch==2.16.0 nvidia-dali-cuda130==2.4.0 nvidia-dali-cuda120==2.4.0
bench-gpu: $(BUILD)/pkgrun $(BUILD)/test-lua
	$(if $(WHEELS),,build/venv/bin/pip download -q --no-deps -d build/bench-gpu $(GPU_PROJECTS))
	@$(RUN_LUA) bench/gpu.lua $(or $(WHEELS),build/bench-gpu/*.whl)
