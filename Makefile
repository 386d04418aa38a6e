# `make` builds build/pkgrun and installs nothing. It honours CC, CFLAGS, CPPFLAGS, LDFLAGS and PKG_CONFIG.
VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' pyproject.toml)

PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wmissing-prototypes -Wformat=2 -Wno-format-nonliteral

# SANITIZE=1 builds with ASan and UBSan, and SANITIZE=thread with ThreadSanitizer, each in its own directory.
ifdef SANITIZE
BUILD ?= build/sanitize-$(SANITIZE)
SANITIZERS := -fsanitize=$(if $(filter 1,$(SANITIZE)),address -fsanitize=undefined,$(SANITIZE)) \
	-fno-sanitize-recover=all -fno-omit-frame-pointer -O1
endif
BUILD ?= build

# These expand late, so that `make setup all` asks pkg-config after the libraries are installed.
LUA_PACKAGE = $(shell for name in lua5.4 lua-5.4 lua54 lua; do \
	$(PKG_CONFIG) --exists "$$name >= 5.4" "$$name < 5.5" && echo $$name && break; done)
PACKAGES = $(or $(LUA_PACKAGE),lua5.4) libelf libzip libcrypto libdeflate zlib libzstd liblz4 jansson
once = $(eval $1 := $(shell $2))$($1)
PACKAGE_CFLAGS = $(call once,PACKAGE_CFLAGS,$(PKG_CONFIG) --cflags $(PACKAGES) | sed 's/^-I/-isystem /; s/ -I/ -isystem /g')
PACKAGE_LIBS = $(call once,PACKAGE_LIBS,$(PKG_CONFIG) --libs $(PACKAGES))

LANGUAGE = -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DPKGRUN_VERSION='"$(VERSION)"' -iquote src $(PACKAGE_CFLAGS)
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(SANITIZERS) -pthread -MMD -MP
# With lazy binding, every forked worker would look the same symbols up again.
LINK = $(CC) $(CFLAGS) $(SANITIZERS) -Wl,-z,now $(LDFLAGS) -pthread
LIBS = $(PACKAGE_LIBS) -lm -ldl $(LDLIBS)

# Goes before a command, to print a short line in its place. V=1 prints the command, and `make -s` nothing.
IS_SILENT := $(findstring s,$(firstword -$(MAKEFLAGS)))
say = $(if $(filter 1,$(V))$(IS_SILENT),,@printf '%-6s%s\n' $1 $2; )

SOURCES := $(sort $(wildcard src/*/*.c))
HEADERS := $(sort $(wildcard src/*/*.h))
SCRIPTS := $(sort $(shell find lua/stdlib -name '*.lua' -o -name '*.py'))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/embedded.o

.PHONY: all libraries setup install uninstall dist test-cross demo clean
.DELETE_ON_ERROR:

all: $(BUILD)/pkgrun

$(BUILD)/pkgrun: $(BUILD)/src/main.o $(OBJECTS)
	$(call say,LINK,$@)$(LINK) $^ $(LIBS) -o $@

$(BUILD)/%.o: %.c Makefile pyproject.toml | libraries
	@mkdir -p $(@D)
	$(call say,CC,$<)$(COMPILE) -c $< -o $@

# The directories are prerequisites so that a removed file is noticed.
$(BUILD)/embedded.c: src/embed.sh tools/precompile.lua src/main.c $(SOURCES) $(HEADERS) $(SCRIPTS) $(sort $(dir $(SOURCES) $(SCRIPTS)))
	@mkdir -p $(@D)
	$(call say,EMBED,$@)sh src/embed.sh src/main.c $(SOURCES) $(HEADERS) $(SCRIPTS) > $@

$(BUILD)/embedded.o: $(BUILD)/embedded.c | libraries
	$(call say,CC,$<)$(COMPILE) -c $< -o $@

# With `make -j setup test`, nothing may start before the packages are there.
libraries: $(filter setup,$(MAKECMDGOALS))
	@PKG_CONFIG="$(PKG_CONFIG)" sh src/libraries.sh "$(firstword $(CC))" $(PACKAGES)

setup:
	@tools/setup.sh $(filter-out setup,$(MAKECMDGOALS))

MAN_PAGE := share/man/man1/pkgrun.1
COMPLETION := share/bash-completion/completions/pkgrun
# One word for the shell. Not every shell expands the ~ in PREFIX=~/.local.
installed = '$(subst ','\'',$(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))/$1)'

$(BUILD)/pkgrun.1: $(BUILD)/pkgrun
	$(call say,WRITE,$@)$< help --man > $@

$(BUILD)/pkgrun.bash: $(BUILD)/pkgrun
	$(call say,WRITE,$@)$< help --bash-completion > $@

install: $(BUILD)/pkgrun $(BUILD)/pkgrun.1 $(BUILD)/pkgrun.bash
	install -D -m 755 $(BUILD)/pkgrun $(call installed,bin/pkgrun)
	install -D -m 644 $(BUILD)/pkgrun.1 $(call installed,$(MAN_PAGE))
	install -D -m 644 $(BUILD)/pkgrun.bash $(call installed,$(COMPLETION))

uninstall:
	rm -f $(foreach file,bin/pkgrun $(MAN_PAGE) $(COMPLETION),$(call installed,$(file)))

# MACHINES="linux-x86_64 ..." chooses among the machines, and T="FILE..." among the tests.
dist test-cross: $(BUILD)/pkgrun
	$(BUILD)/pkgrun wheel.lua $@ $(if $(MACHINES),-D MACHINES="$(MACHINES)") $(if $(T),-D TESTS="$(T)")

demo: $(BUILD)/pkgrun
	$(BUILD)/pkgrun examples/hello/wheel.lua
	rm -rf build/demo && python3 -m venv build/demo
	build/demo/bin/pip install --quiet --no-index --disable-pip-version-check --find-links examples/hello/dist hello
	build/demo/bin/python -c 'import hello; print(hello.greet("world"))'

clean:
	rm -rf build

-include tests/*.mk tests/*/*.mk bench/*.mk tools/*.mk
-include $(wildcard $(BUILD)/src/*.d $(BUILD)/src/*/*.d $(BUILD)/tests/*/*.d $(BUILD)/tests/src/*/*.d)
