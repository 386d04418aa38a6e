# Writes lua/stdlib/platform/symbols_data.lua and stable_abi_data.lua anew, from libraries that it downloads.
.PHONY: symbol-tables
symbol-tables:
	build/venv/bin/python tools/symbol_tables.py build/symbol-tables
