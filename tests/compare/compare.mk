# `make compare` sets pkgrun beside auditwheel on published wheels, and on three built from source. It downloads
# them with pip into build/compare. `make compare ONLY=published` or `ONLY=source` runs one half.
.PHONY: compare

compare: $(BUILD)/pkgrun
	build/venv/bin/python tests/compare/compare.py $(BUILD)/pkgrun build/compare $(ONLY)
