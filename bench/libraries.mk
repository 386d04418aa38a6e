# How the CPU time of a repair and a write grows from 200 to 2,000 libraries in 50 directories.
.PHONY: bench-libraries
bench-libraries: $(BUILD)/pkgrun
	python3 bench/libraries.py $(BUILD)/pkgrun
