-- The libraries of the release. To add one, add an entry; to update one, change its version and digest.

---@class release.Library
---@field name string of Debian's source package
---@field version string upstream's, as Debian spells it
---@field sha256 string of upstream's archive
---@field build string a shell script that installs into $PREFIX; see build_library.sh for what it may use
---@field needs? string[] earlier entries
---@field soname? string of a library that is shipped, which then needs the next two
---@field license? string an SPDX expression
---@field license_files? string[] in the archive

local M = {}

---@type release.Library
M.MUSL = {
  name = "musl", version = "1.2.5",
  sha256 = "a9a118bbe84d8764da0ea0d28b3ab3fae8477fc7e4085d90102b8596fc7c75e4",
  -- The soname is Alpine's, which musllinux promises. The wrapper, bin/musl-gcc, compiles all the rest.
  build = [[
    ./configure --target="$TRIPLE" --prefix="$PREFIX" --syslibdir="$PREFIX/lib" --disable-static \
      --enable-wrapper=gcc LDFLAGS="-Wl,-soname,libc.musl-$ARCH.so.1"
    make install
    ln -s libc.so "$PREFIX/lib/libc.musl-$ARCH.so.1"
    for part in linux asm asm-generic; do ln -s "$($CC -print-sysroot)/usr/include/$part" "$PREFIX/include"; done]],
}

---@type release.Library[]
M.LINKED = {
  {
    name = "zlib", version = "1.3.dfsg+really1.3.1",
    sha256 = "60dd315c07f616887caa029408308a018ace66e3d142726a97db164b3b8f69fb",
    -- Only to link against: every manylinux and musllinux system has it.
    build = [[./configure --prefix="$PREFIX" && make install]],
  },
  {
    name = "lua5.4", version = "5.4.7",
    sha256 = "9fbf5e28ef86c69858f6d3d34eccc32e911c1a28b4120ff3e84aaa70cfbf1e30",
    soname = "liblua5.4.so.0", license = "MIT", license_files = { "doc/readme.html" },
    build = [[
      cd src && rm lua.c luac.c
      shared_library liblua5.4.so.0 -DLUA_USE_LINUX -DLUA_COMPAT_5_3 *.c -lm -ldl
      describe lua5.4 lua5.4 lua.h luaconf.h lualib.h lauxlib.h]],
  },
  {
    name = "elfutils", version = "0.192", needs = { "zlib" },
    sha256 = "616099beae24aba11f9b63d86ca6cc8d566d968b802391334c91df54eab416b4",
    soname = "libelf.so.1", license = "LGPL-3.0-or-later OR GPL-2.0-or-later",
    license_files = { "COPYING", "COPYING-GPLV2", "COPYING-LGPLV3" },
    -- Only libelf is built. It needs none of argp, fts and obstack, which musl lacks.
    build = [[
      ./configure --host="$TRIPLE" --prefix="$PREFIX" --disable-debuginfod --disable-libdebuginfod --disable-nls \
        --disable-demangler --disable-dependency-tracking --without-bzlib --without-lzma --without-zstd CXX=false \
        ac_cv_search_argp_parse="none required" ac_cv_search_fts_close="none required" \
        ac_cv_search__obstack_free="none required"
      make -C lib libeu.a libeu_a_OBJECTS="next_prime.o crc32.o eu-search.o"
      make -C libelf libelf.so libelf_so_DEPS= libelf_so_LDLIBS="../lib/libeu.a -lz -lpthread"
      cp libelf/libelf.so libelf/libelf.so.1 "$PREFIX/lib"
      install -D -m 644 version.h "$PREFIX/include/elfutils/version.h"
      describe libelf elf libelf/libelf.h libelf/gelf.h libelf/elf.h]],
  },
  {
    name = "libzip", version = "1.11.3", needs = { "zlib" },
    sha256 = "9509d878ba788271c8b5abca9cfde1720f075335686237b7e9a9e7210fe67c1b",
    soname = "libzip.so.5", license = "BSD-3-Clause", license_files = { "LICENSE" },
    build = [[
      with_cmake -DENABLE_{GNUTLS,MBEDTLS,OPENSSL,BZIP2,LZMA,ZSTD}=OFF \
        -DBUILD_{TOOLS,REGRESS,OSSFUZZ,EXAMPLES,DOC}=OFF]],
  },
  {
    name = "openssl", version = "3.5.7",
    sha256 = "a8c0d28a529ca480f9f36cf5792e2cd21984552a3c8e4aa11a24aa31aeac98e8",
    soname = "libcrypto.so.3", license = "Apache-2.0", license_files = { "LICENSE.txt" },
    -- pkgrun wants only digests, and the machine's openssl.cnf is for another build.
    build = [[
      ./Configure "linux-$ARCH" --prefix=/usr \
        no-{apps,docs,tests,autoload-config,dso,engine,legacy,module,sock,ui-console} \
        no-{async,cmp,cms,comp,ct,http,ocsp,quic,srp,ts,dh,dsa,ec,ml-dsa,ml-kem,slh-dsa,thread-pool} \
        no-{argon2,aria,bf,camellia,cast,chacha,cmac,des,idea,md4,ocb,poly1305,rc2,rc4,rmd160,scrypt,seed} \
        no-{siphash,siv,sm3,sm4,whirlpool}
      make build_generated && make libcrypto.so
      cp libcrypto.so libcrypto.so.3 "$PREFIX/lib"
      describe libcrypto crypto include/openssl]],
  },
  {
    name = "libdeflate", version = "1.23",
    sha256 = "1ab18349b9fb0ce8a0ca4116bded725be7dcbfa709e19f6f983d99df1fb8b25f",
    soname = "libdeflate.so.0", license = "MIT", license_files = { "COPYING" },
    build = [[with_cmake -DLIBDEFLATE_BUILD_{STATIC_LIB,GZIP}=OFF]],
  },
  {
    name = "libzstd", version = "1.5.7+dfsg",
    sha256 = "0c092ef267edce57ba7f3f2645c861f72eaf5e76273c6c3632869423464b90a5",
    soname = "libzstd.so.1", license = "BSD-3-Clause", license_files = { "LICENSE" },
    build = [[
      shared_library libzstd.so.1 -fvisibility=hidden lib/{common,decompress}/*.c lib/decompress/*.S
      describe libzstd zstd lib/zstd.h lib/zstd_errors.h]],
  },
  {
    name = "lz4", version = "1.10.0",
    sha256 = "537512904744b35e232912055ccf8ec66d768639ff3abe5788d90d792ec5f48b",
    soname = "liblz4.so.1", license = "BSD-2-Clause", license_files = { "lib/LICENSE" },
    build = [[
      shared_library liblz4.so.1 lib/lz4.c
      describe liblz4 lz4 lib/lz4.h]],
  },
  {
    name = "jansson", version = "2.14",
    sha256 = "c739578bf6b764aa0752db9a2fdadcfe921c78f1228c7ec0bb47fa804c55d17b",
    soname = "libjansson.so.4", license = "MIT", license_files = { "LICENSE" },
    build = [[with_cmake -DJANSSON_{BUILD_SHARED_LIBS,WITHOUT_TESTS}=ON -DJANSSON_{BUILD_DOCS,EXAMPLES}=OFF]],
  },
}

-- What the test runners need on another machine. None of it is released.
---@type release.Library[]
M.FOR_TESTS = {
  {
    name = "cmocka", version = "1.1.7",
    sha256 = "810570eb0b8d64804331f82b29ff47c790ce9cd6b163e98d47a4807047ecad82",
    -- Unless it is told that there is one, its header guesses at uintptr_t, wrongly for musl on Arm.
    build = [[
      sed -i '1i #include <stdint.h>\n#define _UINTPTR_T_DEFINED' include/cmocka.h
      with_cmake -DWITH_EXAMPLES=OFF]],
  },
  {
    name = "lua-filesystem", version = "1.8.0", needs = { "lua5.4" },
    sha256 = "a1b7cf748ef2cdb6d75ebaa82a9c91b383fabc541b96febb1f9de98f06b8c188",
    build = [[shared_library lfs.so src/lfs.c]],
  },
}

return M
