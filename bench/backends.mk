# The figures of spec/builds.md. It downloads four sdists with pip into build/bench-backends. ONLY="pycurl shapely" chooses.
.PHONY: bench-backends
bench-backends: $(BUILD)/pkgrun
	build/venv/bin/python bench/backends.py $(BUILD)/pkgrun build/bench-backends $(ONLY)
