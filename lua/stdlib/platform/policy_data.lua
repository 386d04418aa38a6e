-- What each manylinux and musllinux platform provides, as changes from one policy to the next.
--
-- A manylinux policy is named here by its glibc minor version: 17 is manylinux_2_17.
-- tests/platform/policy_spec.lua compares every verdict with auditwheel's own files, which end at 41. The later rows
-- hold what every released distribution with that glibc has, by the data of pep600_compliance in August 2026. Row 44
-- had no release yet, and follows Arch Linux.
local M = {}

M.MANYLINUX = { 5, 12, 17, 24, 26, 27, 28, 31, 34, 35, 36, 37, 38, 39, 40, 41 }

-- The last of the later rows. They are candidates for a tag only where none of those above will do.
M.NEWEST = 44

M.ALIASES = { [5] = "manylinux1", [12] = "manylinux2010", [17] = "manylinux2014" }

-- The policies of each architecture, and musl's word for it.
M.ARCHITECTURES = {
  x86_64 = { first = 5, musl = "x86_64" },
  i686 = { first = 5, musl = "x86" },
  aarch64 = { first = 17, musl = "aarch64" },
  armv7l = { first = 17, musl = "armv7" },
  ppc64 = { first = 17, last = 17 },
  ppc64le = { first = 17, musl = "ppc64le" },
  s390x = { first = 17, musl = "s390x" },
  riscv64 = { first = 31, musl = "riscv64" },
  loongarch64 = { first = 36, musl = "loongarch64", first_musl = 2 },
}

-- Minor versions of musl 1.
M.MUSLLINUX = { 1, 2 }

-- Symbol versions of any other family belong to libraries that the wheel brings along.
M.FAMILIES = { "GLIBC", "GLIBCXX", "CXXABI", "GCC", "ZLIB", "LIBATOMIC" }

-- The newest version of each family, from a policy on. GLIBC follows the policy's own number. A field named
-- for an architecture holds exceptions, which last until the next row.
M.CEILINGS = {
  { 5, GLIBCXX = "3.4.8", CXXABI = "1.3.1", GCC = "4.2.0" },
  { 12, GLIBCXX = "3.4.13", CXXABI = "1.3.3", GCC = "4.3.0", ZLIB = "1.2.2.4", i686 = { GCC = "4.5.0" } },
  {
    17,
    GLIBCXX = "3.4.19",
    CXXABI = "1.3.7",
    GCC = "4.8.0",
    ZLIB = "1.2.5.2",
    LIBATOMIC = "1.0",
    aarch64 = { GLIBC = "2.18" },
    x86_64 = { LIBATOMIC = false },
    s390x = { LIBATOMIC = false },
  },
  { 24, GLIBCXX = "3.4.22", CXXABI = "1.3.10", LIBATOMIC = "1.2" },
  {
    26,
    GLIBCXX = "3.4.24",
    CXXABI = "1.3.11",
    GCC = "7.0.0",
    ZLIB = "1.2.9",
    aarch64 = { ZLIB = "1.2.5.2" },
    x86_64 = { GLIBCXX = "3.4.22", CXXABI = "1.3.10", GCC = "4.8.0", ZLIB = "1.2.5.2" },
  },
  { 27 },
  { 31, GLIBCXX = "3.4.28", CXXABI = "1.3.12" },
  { 34, GLIBCXX = "3.4.29", CXXABI = "1.3.13", aarch64 = { GCC = "11.0" } },
  { 35, GLIBCXX = "3.4.30", GCC = "12.0.0" },
  { 36, i686 = { ZLIB = "1.2.12" } },
  { 37, ZLIB = "1.2.12" },
  { 39, GLIBCXX = "3.4.33", CXXABI = "1.3.15", GCC = "14.0.0", loongarch64 = { GLIBCXX = "3.4.32" } },
  { 40 },
  { 42, GLIBCXX = "3.4.34", riscv64 = { CXXABI = "1.3.16" } },
  { 43, GLIBCXX = "3.4.35", CXXABI = "1.3.17", GCC = "16.0.0" },
  { 44, GLIBCXX = "3.4.36" },
}

-- Versions that are not plain numbers: the first policy that has each, for all architectures or for some.
M.NAMED_VERSIONS = {
  ["GLIBC_ABI_DT_RELR"] = { all = 36, riscv64 = 38 },
  ["GLIBC_ABI_DT_X86_64_PLT"] = { x86_64 = 42 },
  ["GLIBC_ABI_GNU2_TLS"] = { x86_64 = 42, i686 = 42 },
  ["GLIBC_ABI_GNU_TLS"] = { i686 = 42 },
  ["CXXABI_TM_1"] = { all = 17 },
  ["CXXABI_FLOAT128"] = { x86_64 = 24, i686 = 24 },
  ["CXXABI_ARM_1.3.3"] = { armv7l = 17 },
  ["CXXABI_LDBL_1.3"] = { ppc64le = 17, s390x = 17 },
  ["GLIBCXX_LDBL_3.4"] = { ppc64le = 17, s390x = 17 },
  ["GLIBCXX_LDBL_3.4.7"] = { ppc64le = 17, s390x = 17 },
  ["GLIBCXX_LDBL_3.4.10"] = { ppc64le = 17, s390x = 17 },
  ["GLIBCXX_LDBL_3.4.21"] = { ppc64le = 24, s390x = 24 },
  ["GLIBCXX_LDBL_3.4.29"] = { ppc64le = 34, s390x = 34 },
  ["GLIBCXX_LDBL_3.4.31"] = { ppc64le = 39, s390x = 39 },
  ["CXXABI_IEEE128_1.3.13"] = { ppc64le = 34 },
  ["GLIBCXX_IEEE128_3.4.29"] = { ppc64le = 34 },
  ["GLIBCXX_IEEE128_3.4.30"] = { ppc64le = 35 },
  ["GLIBCXX_IEEE128_3.4.31"] = { ppc64le = 39 },
}

-- The libraries that a manylinux system has, by the first policy that counts on them.
M.LIBRARIES = {
  [5] = [[
    libc.so.6 libm.so.6 libdl.so.2 librt.so.1 libpthread.so.0 libutil.so.1 libnsl.so.1 libresolv.so.2 libanl.so.1
    libgcc_s.so.1 libstdc++.so.6 libatomic.so.1 libz.so.1 libGL.so.1 libX11.so.6 libXext.so.6 libXrender.so.1
    libICE.so.6 libSM.so.6 libglib-2.0.so.0 libgobject-2.0.so.0 libgthread-2.0.so.0]],
  [12] = "libexpat.so.1",
  [24] = "libmvec.so.1",
}

-- Symbols that some systems' builds of a library lack. `fixed` is the first policy on which all have them.
M.BLACKLIST = {
  { from = "libc.so.6", fixed = 24, "__cxa_thread_atexit_impl" },
  { from = "libc.so.6 libm.so.6", fixed = 24, "__issignaling __issignalingf __issignalingl" },
  { from = "libc.so.6 libpthread.so.0", fixed = 24, "pthread_getattr_default_np pthread_setattr_default_np" },
  { from = "libz.so.1", fixed = 34, musl = true, "uncompress2" },
  {
    from = "libz.so.1",
    fixed = 36,
    musl = true,
    [[bi_windup crc_fold_512to32 crc_fold_copy crc_fold_init deflate_medium fill_window flush_pending longest_match
      slide_hash_sse static_ltree x86_check_features x86_cpu_has_pclmul x86_cpu_has_sse2 x86_cpu_has_sse42]],
  },
  { from = "libz.so.1", fixed = 37, "crc32_combine_gen crc32_combine_gen64 crc32_combine_op" },
  {
    from = "libz.so.1",
    musl = true,
    [[_dist_code _length_code _tr_align _tr_flush_block _tr_init _tr_stored_block _tr_tally crc32_vpmsum
      deflate_copyright gzflags inflate_copyright inflate_fast inflate_table z_errmsg zcalloc zcfree]],
  },
  {
    from = "libz.so.1",
    "adler32_default crc32_acle crc32_le_vgfm_16 crc32_neon crc32_z_default sse2_slide_hash z_vstring",
  },
}

return M
