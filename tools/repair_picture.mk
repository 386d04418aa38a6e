# The picture in spec/glossary.md, from a real repair.
.PHONY: repair-picture

repair-picture: $(BUILD)/pkgrun
	python3 tools/pictures/repair.py $(BUILD)/pkgrun > $(BUILD)/repair.svg
	mv $(BUILD)/repair.svg spec/repair.svg
