#!/bin/sh
# Builds small ELF files of many shapes for the fuzzer to start from. Usage: elf_seeds.sh DIRECTORY
set -eu
mkdir -p "$1"
cd "$1"

build() {
    echo 'int puts(const char *); static int zeroed[99]; int main(void) { return puts("") + zeroed[7]++; }' |
        "$@" -xc - -g1 -fPIC -Wl,-z,max-page-size=4096
}

for linker in bfd gold lld mold; do
    build cc -fuse-ld=$linker -shared -Wl,-rpath,/opt/lib,-soname,libseed.so -o $linker.so
    build cc -fuse-ld=$linker -no-pie -o $linker
done
build i686-linux-gnu-gcc -Wl,-z,noseparate-code -o i686
build s390x-linux-gnu-gcc -shared -Wl,--emit-relocs,-soname,libseed.so,--default-symver -o s390x.so
eu-strip --strip-sections lld.so -o bare.so
