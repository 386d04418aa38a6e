# `make gpu-test` runs kernels from an edited wheel on this machine's first GPU; see spec/gpu.md.
# PKGRUN=FILE takes that program and builds none. GPU=9.0 stands in for what nvidia-smi says.
.PHONY: gpu-test
gpu-test: $(if $(PKGRUN),,$(BUILD)/pkgrun)
	@mkdir -p build/gpu-test && cp tests/device/*.cu tests/device/*.py build/gpu-test
	$(or $(PKGRUN),$(BUILD)/pkgrun) tests/device/wheel.lua -C build/gpu-test $(if $(GPU),-D GPU=$(GPU))
