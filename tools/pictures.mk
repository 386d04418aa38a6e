# The pictures of the README and the manual, from real runs. That of spec/speed.md comes from `make bench`.
.PHONY: pictures run-picture repair-picture

pictures: run-picture repair-picture size-pictures

run-picture: $(BUILD)/pkgrun
	rm -rf $(BUILD)/picture && mkdir $(BUILD)/picture
	cp -r $(addprefix examples/hello/,hello hello.c wheel.lua) $(BUILD)/picture
	PATH="$(abspath $(BUILD)):$$PATH" python3 tools/pictures/terminal.py --columns 110 --directory $(BUILD)/picture \
		'pkgrun wheel.lua' 'echo "# an edit" >> hello/__init__.py && pkgrun wheel.lua' > $(BUILD)/run.svg
	mv $(BUILD)/run.svg spec/run.svg

repair-picture: $(BUILD)/pkgrun
	python3 tools/pictures/repair.py $(BUILD)/pkgrun > $(BUILD)/repair.svg
	mv $(BUILD)/repair.svg spec/repair.svg
