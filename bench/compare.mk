# Times the check of torch's wheel against 0.1.0's. It downloads the wheel with pip, unless WHEEL names a copy.
.PHONY: bench-check
build/bench-check/released/build/pkgrun:
	mkdir -p build/bench-check/released
	git archive $$(awk '$$1 == "0.1.0" { print $$2 }' tests/support/released/commits.txt) | tar -xC build/bench-check/released
	$(MAKE) -C build/bench-check/released build/pkgrun

bench-check: $(BUILD)/pkgrun build/bench-check/released/build/pkgrun
	$(if $(WHEEL),,build/venv/bin/pip download -q --no-deps -d build/bench-check torch==2.16.0)
	PYTHONPATH=bench/wheels build/venv/bin/python -B bench/compare_check.py $^ $(or $(WHEEL),build/bench-check/torch-*.whl)
