-- Every kind of finding. `allow`, `pkgrun help KIND` and spec/findings.md (by `make manual`) all come from here.

---@class pkgrun.Kind
---@field name string
---@field title string
---@field means string with its level
---@field seen string by the wheel's user
---@field fix string
---@field cannot_waive? boolean

---@type { heading: string, kinds: pkgrun.Kind[] }[]
return {
  { heading = "Libraries", kinds = {
    {
      name = "missing",
      title = "A library is nowhere",
      means = [[An error. A binary needs a library that is not in the wheel, is not part of the platform, and is not
        declared. In a repair, it was not found on this machine either. The check also reports it if `provided_by` names
        a directory where nothing in `with` has the library. That is only a warning if another distribution may fill the
        same directory.]],
      seen = "`ImportError: libfoo.so.1: cannot open shared object file`.",
      fix = [[Repair the wheel, and name the library's directory with `search` if need be. If another wheel holds it,
        use `with` or `provided_by`. If users install it themselves, as they do a driver, `exclude` it.]],
    },
    {
      name = "unreachable",
      title = "No rpath leads to a library",
      means = [[An error. The library is in the wheel, but once that is installed the loader does not look there. It is
        a warning where the load may still work: a plug-in or a module of a subpackage finds the library if something
        else has loaded it; the rpath works only by way of `lib/python3.N/site-packages`; a member that is not frozen
        has no rpath to a library in another wheel; or the tag is `linux`, which promises nothing.]],
      seen = "`cannot open shared object file`, perhaps only with one order of imports.",
      fix = "Repair the wheel, which adds the rpath. Do that after you have added and moved its binaries.",
    },
    {
      name = "not-elf",
      title = "A library's name leads to another kind of file",
      means = [[An error. The first member of the needed name on the rpath is not a library. Often it is a linker
        script, or a symlink that an archive has turned into text.]],
      seen = "`invalid ELF header`, or `file too short`.",
      fix = "Leave that member out, or put the real library in its place.",
    },
    {
      name = "bundled-version",
      title = "A library in the wheel is too old",
      means = [[An error. A binary needs a symbol version that the library which it will load does not have. So it was
        linked against a newer build than the one that ships. It is a warning if the library has no symbol versions at
        all. musl ignores them, so its wheels are not judged.]],
      seen = "`version 'FOO_2.0' not found`.",
      fix = "Ship the build that the binary was linked against. `search` puts its directory first.",
    },
    {
      name = "forbidden",
      title = "A forbidden library is needed",
      means = "An error. A binary needs a library that `forbid` names, perhaps under a graft's hashed name.",
      seen = "Whatever you forbade it for, such as a CPU wheel that does not import without CUDA.",
      fix = "The message shows the chain that leads to it. Build that part without the library, in a clean tree.",
    },
    {
      name = "interpreter",
      title = "A program asks for a loader that users lack",
      means = "An error. A program is started by a loader that is not the platform's, as under Nix or from a sysroot.",
      seen = "`No such file or directory`, for a program that is plainly there.",
      fix = [[Set the platform's loader with `w:patch` or `pkgrun elf --set-interpreter`, or `exclude` the
        loader's path.]],
    },
    {
      name = "clash",
      title = "Two libraries have one name",
      means = "A warning. Two modules need different libraries by the same name, and a process loads each name once.",
      seen = "The module that is imported second gets the other's library, and fails or misbehaves.",
      fix = "Give the libraries different sonames, or let both modules use one of them.",
    },
    {
      name = "rpath",
      title = "An rpath leads out of the wheel",
      means = [[A warning. An entry of an rpath is not relative to `$ORIGIN`. It is usually a directory of the build
        machine. An empty entry means the current directory.]],
      seen = "Mostly nothing. But any library of the right name in that directory is loaded in place of yours.",
      fix = "Repair the wheel, which removes such entries.",
    },
    {
      name = "duplicate",
      title = "A library is there more than once",
      means = "A warning. Members have the same bytes, as when a library was added together with its symlinks.",
      seen = "A larger download, and perhaps two copies in one process, each with its own state.",
      fix = "Repair with `dedupe`, or add only the name that binaries need.",
    },
    {
      name = "libpython",
      title = "A program needs libpython",
      means = [[An error, in a repair. A module simply loses its need for libpython, but a program or a frozen member
        cannot.]],
      seen = "`libpython3.12.so.1.0: cannot open shared object file`, since many Pythons have no such library.",
      fix = "Choose: `exclude` uses the system's libpython, and `include` ships one.",
    },
    {
      name = "frozen",
      title = "A frozen member cannot reach its library",
      means = [[An error, in a repair. A frozen member needs a library, but none of its rpath's directories can take
        it, and the member may not be edited.]],
      seen = "`cannot open shared object file`.",
      fix = [[Move the member so that its rpath leads into the wheel, `exclude` the library, or do not freeze
        the member.]],
    },
    {
      name = "include",
      title = "An included library was not found",
      means = "An error, in a repair. A name or pattern in `include` matches no library for the wheel's architecture.",
      seen = "A failure when the plug-in is opened, which may be long after the import.",
      fix = "Give the library's path, or name its directory with `search`.",
    },
  } },

  { heading = "Symbols", kinds = {
    {
      name = "symbol",
      title = "Nothing defines a symbol",
      means = [[A binary uses a function or variable that none of its libraries, the platform or the wheel's Python
        defines. That is an error if pkgrun has read everything that could define it. It is a warning if the wheel has
        requirements that were not read, if its own code may load a library first, if nothing in it loads the binary, if
        a program needs the symbol only when it calls it, or if only a newer platform has it. It is a note if the symbol
        may be in a library that was not read, or is only in one that the binary does not name.]],
      seen = "`ImportError: undefined symbol: _ZN3c10...`, or the end of the process at the first call.",
      fix = [[Link the source file or library that defines it. If the message shows a near match, build with the same
        C++ ABI and the same release as that library. To turn a warning or note into an answer, name the dependencies
        with `with`.]],
    },
    {
      name = "requirement",
      title = "The requirements may not bring a library",
      means = [[An error if a needed library lies in a distribution that the wheel does not require, or if a part of a
        split wheel does not fit the main one. A warning if only an extra requires the distribution, if the wheel uses
        its C++ symbols and admits other releases, or if `with` named a release that the requirement rules out.]],
      seen = "`cannot open shared object file` in a clean environment, or `undefined symbol` after an upgrade.",
      fix = "Add the distribution to `dependencies`, pinned to the release that you built against if you use its C++.",
    },
    {
      name = "abi3",
      title = "A module goes beyond the stable ABI",
      means = [[A warning. The wheel is tagged `abi3`, but uses a function of Python that is not in the stable ABI, or
        that joined it after the oldest Python in the tag. That is an error if such a Python does not have the function
        at all.]],
      seen = "`undefined symbol: PyFoo_Bar`, or a crash, on some versions of Python.",
      fix = "Compile with `Py_LIMITED_API` set to the oldest Python, raise the tag, or tag the wheel for one Python.",
    },
    {
      name = "init",
      title = "A module's init function does not match its file",
      means = [[A warning. The file `foo.so` exports no `PyInit_foo`: the function has another name, is hidden, or is
        not `extern "C"`.]],
      seen = "`ImportError: dynamic module does not define module export function`.",
      fix = "Give the file and the module one name, as in `PYBIND11_MODULE(foo, m)`, and export the function.",
    },
  } },

  { heading = "Loading", kinds = {
    {
      name = "static-tls",
      title = "There is too much static thread-local storage",
      means = [[An error. A module and the wheel's libraries that it loads take more static thread-local storage than is
        left after start-up. glibc keeps about 1.7 kB, and musl none. It is a warning below twice that, if the wheel's
        code mentions `LD_PRELOAD`, and for a library that no module loads. It is a warning too if the modules fit only
        one at a time, or if the storage is aligned for more than 64 bytes.]],
      seen = "`cannot allocate memory in static TLS block`.",
      fix = "Build the library without `-ftls-model=initial-exec`. For jemalloc, use `--disable-initial-exec-tls`.",
    },
    {
      name = "dlopen",
      title = "A binary cannot be opened",
      means = [[A warning. A module, or a library that it loads, was linked with `-z nodlopen` or as a
        position-independent program. glibc refuses the first, and since 2.30 the second. musl loads both.]],
      seen = "`shared object cannot be dlopen()ed`, or `cannot dynamically load position-independent executable`.",
      fix = "Link it with `-shared`, and without `-pie` and `-z nodlopen`.",
    },
    {
      name = "relr",
      title = "Packed relocations are not announced",
      means = [[An error. A binary has packed relocations (`DT_RELR`) and does not ask for `GLIBC_ABI_DT_RELR`. One
        without symbol versions does load from glibc 2.36 on, and gets a warning under an older tag, as any does under
        `musllinux_1_1`. Relocations that are packed for Android are an error in a module, and elsewhere a warning.]],
      seen = "`DT_RELR without GLIBC_ABI_DT_RELR dependency`, or on an older system a crash.",
      fix = [[Link without `--pack-dyn-relocs`. `-z pack-relative-relocs` asks for the version, and needs
        glibc 2.36.]],
    },
    {
      name = "page-size",
      title = "A binary is not aligned for large pages",
      means = [[A warning. Some kernels use pages of 64 KiB on aarch64 and POWER, and of 16 KiB on LoongArch. The binary
        is aligned for smaller ones.]],
      seen = "`ELF load command address/offset not page-aligned`, on those machines only.",
      fix = "Link again with `-Wl,-z,max-page-size=65536`. No tool can mend this afterwards.",
    },
    {
      name = "execstack",
      title = "A binary asks for an executable stack",
      means = "A warning. The usual cause is an assembly file without a `.note.GNU-stack` section.",
      seen = "`cannot enable executable stack as shared object requires`, from glibc 2.41 on and under SELinux.",
      fix = "Link with `-Wl,-z,noexecstack`, or clear the flag with `w:patch` or `pkgrun elf --clear-execstack`.",
    },
    {
      name = "subnormals",
      title = "A library changes the process's arithmetic",
      means = [[A warning. A library turns off subnormal numbers as it is loaded, as those do that older compilers have
        linked with `-ffast-math` or `-Ofast`. pkgrun sees this on x86-64 and aarch64.]],
      seen = "Other results from unrelated code, and NumPy's warning that the smallest subnormal is zero.",
      fix = "Leave that flag out of the link command. You may still compile with it.",
    },
    {
      name = "mode",
      title = "A program is not executable",
      means = "A warning. A program lacks its executable bit. Those in a directory of test data are passed over.",
      seen = "`Permission denied`.",
      fix = "Add it with `executable = true`. Modes are often lost between CI jobs.",
    },
    {
      name = "layout",
      title = "An ELF file is damaged",
      means = "An error. A program or library is cut short, or its headers contradict each other.",
      seen = "A refusal from the loader, or a crash at import.",
      fix = "Build the file again. If another tool has patched or stripped it, let pkgrun do that instead.",
    },
    {
      name = "plain-data",
      title = "An ELF file may be only test data",
      means = "A note. A member that causes grafts, a newer tag or an error looks like a fixture that nothing loads.",
      seen = "A wheel that is larger, or for fewer systems, than it need be.",
      fix = "If it is data, name it in `plain_data`.",
    },
  } },

  { heading = "Grafts that must not be", kinds = {
    {
      name = "driver",
      title = "The wheel holds a driver's library",
      means = "A warning. A binary loads a library such as `libcuda.so.1` from the wheel.",
      seen = "No usable GPU, because only the user's own copy fits their kernel.",
      fix = "`exclude` the library.",
    },
    {
      name = "stub",
      title = "The wheel holds a stub",
      means = [[A warning. A binary loads one of the CUDA toolkit's stubs from the wheel, or a graft came from a
        directory named `stubs` or `stub`. A stub is for the linker, and its functions do nothing.]],
      seen = "`CUDA driver is a stub library`, or calls that all fail.",
      fix = "Let the repair find the real library, or `exclude` it.",
    },
    {
      name = "self-check",
      title = "A graft checks its own bytes",
      means = [[A warning, from the repair alone. A graft has a `.hmac` or `.chk` file, against which it tests itself in
        FIPS mode. The repair changes its bytes.]],
      seen = "An abort with a failed self-test, on systems in FIPS mode.",
      fix = "Graft a build without the test, link it statically, or `exclude` it.",
    },
    {
      name = "loaded-twice",
      title = "An excluded library loads a graft again",
      means = "A warning, from the repair alone. A library that stays outside the wheel needs one that was grafted.",
      seen = [[Two copies in one process, each with its own state. A plug-in registers with one, and the other
        finds none.]],
      fix = "`exclude` the grafted library too, or graft it with `keep_name`.",
    },
    {
      name = "openmp",
      title = "A process gets two OpenMP runtimes",
      means = [[A warning. The wheel's modules, which count as one process, load two. Or one is grafted, and a library
        outside the wheel needs another.]],
      seen = "`OMP: Error #15`, a hang, or twice as many threads as cores.",
      fix = "Link everything to one runtime. If a dependency such as torch has one, use that by way of `with`.",
    },
    {
      name = "lost-path",
      title = "The only way to an excluded library is gone",
      means = [[A warning, from the repair alone. An excluded library was found only through an rpath that the repair
        removes, such as `/opt/rocm/lib`. Drivers, stubs and libraries in a Python environment do not count.]],
      seen = "`cannot open shared object file`, although the library is installed.",
      fix = "If users have it in the same place, add that rpath with `w:patch` after the repair.",
    },
    {
      name = "lost-name",
      title = "A name that may be opened is gone",
      means = [[A warning, from the repair alone. `dedupe` removed a name that Python code or a binary which calls
        `dlopen` spells out, or a name of a library that nothing links to.]],
      seen = "`OSError: cannot open shared object file` from `ctypes`, or a plug-in that is not found.",
      fix = "Open the name that stays, freeze the member, or give `dedupe` patterns.",
    },
  } },

  { heading = "Tags", kinds = {
    {
      name = "version",
      title = "A binary needs a newer system than the tag says",
      means = [[An error. A binary needs a symbol version of glibc or the C++ runtime that the tag does not promise. A
        repair that chooses the tag only warns of a version that is newer than pkgrun knows, and tags the wheel
        `linux`.]],
      seen = "`version 'GLIBC_2.34' not found`, on an older system.",
      fix = "Build on an older system, such as a manylinux image, or choose a newer `platform`.",
    },
    {
      name = "library",
      title = "The tag does not promise a system library",
      means = "An error. A binary needs a library that newer platforms promise, and this one does not.",
      seen = "`cannot open shared object file`, on some older systems.",
      fix = "Choose a newer `platform`, or repair for this one, which grafts the library.",
    },
    {
      name = "blacklist",
      title = "The tag does not promise a symbol",
      means = "An error. A binary uses a function, such as one of zlib's newer ones, that not all these systems have.",
      seen = "`undefined symbol`, on some distributions.",
      fix = "Do without the function, link its library statically, or choose a newer `platform`.",
    },
    {
      name = "isa",
      title = "A binary needs a newer processor",
      means = "An error. A binary is marked as needing x86-64-v2 or later, which no tag can say.",
      seen = "`CPU ISA level is lower than required`, on an older processor.",
      fix = "Build for the baseline, or accept it with `isa_check = false`.",
    },
    {
      name = "architecture",
      title = "A binary is for another architecture",
      means = [[An error if the wheel's binaries are for another architecture than its tags name. A program or library
        beside others that do fit gets a warning. So does a module that the wheel also has a fitting build of.]],
      seen = "`cannot open shared object file` or `wrong ELF class`, for a file that is there.",
      fix = "Correct the tag, or leave out the files of the other build.",
    },
    {
      name = "libc",
      title = "A binary is for another C library",
      means = [[An error if the binaries are for musl under a manylinux tag, the reverse, or for Android. A program or
        library beside others that do fit gets a warning. So does a module that the wheel also has a fitting build
        of.]],
      seen = "`libc.musl-x86_64.so.1: cannot open shared object file`, or the like.",
      fix = "Correct the tag, or build on a system with the C library that it names.",
    },
    {
      name = "python",
      title = "A module is for another Python",
      means = [[An error. A Python that the tags admit would not import a module, because its suffix names another
        version or architecture. Python looks for `m.abi3t.so` and `m.abi3-x86_64-linux-gnu.so` only from 3.15 on, so
        for an older one a build such as `m.abi3.so` must lie beside them. That is only a warning if the wheel names no
        oldest Python.]],
      seen = "`ModuleNotFoundError` for a file that is there.",
      fix = "Build with the Python that the wheel is for, in a clean tree, or correct the tags.",
    },
    {
      name = "pyfpe",
      title = "A module needs a Python with fpectl",
      means = "An error. A module uses `PyFPE_jbuf`, which only Pythons that were configured `--with-fpectl` have.",
      seen = "`undefined symbol: PyFPE_jbuf`.",
      fix = "Build with an ordinary Python.",
    },
    {
      name = "ucs2",
      title = "A module needs narrow Unicode",
      means = "An error. A module was built for a Python 2 with two bytes for each character.",
      seen = "`undefined symbol: PyUnicodeUCS2_...`.",
      fix = "Build with an ordinary Python.",
    },
    {
      name = "other-system",
      title = "The wheel or a module is not for Linux",
      means = [[A warning if the wheel is tagged for Android, iOS, macOS or Windows, so that its binaries were not
        checked, or if it has a module for macOS or Windows under another tag. That is an error in a Linux wheel
        without any Linux binary.]],
      seen = "`ModuleNotFoundError`, or `invalid ELF header`.",
      fix = "Leave out the other system's files. Use that system's own tools for its wheels.",
    },
  } },

  { heading = "GPUs", kinds = {
    {
      name = "gpu",
      title = "Kernels do not run on a GPU",
      means = [[An error if a source file, or a whole graft, has no code for one of `gpus`, or if the wheel has no
        kernels at all. A note if only PTX serves that GPU, or the code is special to another one on purpose. A warning
        if such special code is all that there is, or if a wheel variant's properties name a GPU that it does not
        serve.]],
      seen = "`no kernel image is available for execution on the device`, at the first launch.",
      fix = "Compile for that GPU too, with `TORCH_CUDA_ARCH_LIST`, `CMAKE_CUDA_ARCHITECTURES` or `-gencode`.",
    },
    {
      name = "cuda",
      title = "A member is for another CUDA",
      means = [[An error if a member was built for another major version than `cuda` says, needs a newer driver, or uses
        CUDA at all under `cuda = "none"`. A warning if no member shows the CUDA that you named, if you named none and
        members are for two major versions, or if a wheel variant's properties admit too old a driver. A note if a
        member's toolkit is unknown, or it also has code from an older one.]],
      seen = "`CUDA driver version is insufficient for CUDA runtime version`, or a missing `libcudart`.",
      fix = "Build in a clean tree, with that CUDA's nvcc and libraries.",
    },
  } },

  { heading = "Contents", kinds = {
    {
      name = "expect",
      title = "An expected member is not there",
      means = "An error. A pattern in `expect` matches no member.",
      seen = "`ModuleNotFoundError`, or a feature that is silently off.",
      fix = "Look in the build's log for why it was skipped. Often an optional dependency was not found.",
    },
    {
      name = "left-out",
      title = "A module was built and not shipped",
      means = "A warning. The recipe's build made an extension module for this Python, and the wheel lacks it.",
      seen = "`ModuleNotFoundError`.",
      fix = "Add it to `files`. If it is not meant to ship, waive it by its file name.",
    },
    {
      name = "baseline",
      title = "Users would lose something by upgrading",
      means = [[An error. Against the wheel in `baseline`, a module, program, entry point, platform or GPU is gone, or
        one more library is left to the user's system. It is a note if the module is private, or if Python code has
        replaced an extension module and the wheel has a new one.]],
      seen = "Something that worked before the upgrade, and no longer does.",
      fix = "Bring it back. If the loss is meant, waive it for this release.",
    },
    {
      name = "collision",
      title = "Two members are installed as one file",
      means = [[An error. Two different members have the same place once installed, as `a.so` and
        `.data/platlib/a.so` do.]],
      seen = "One of the two files, depending on the installer.",
      fix = "Remove or rename one of them.",
    },
    {
      name = "purelib",
      title = "A binary is in purelib",
      means = [[A warning. A binary is in `.data/purelib`, which some systems keep apart from the wheel's other
        binaries.]],
      seen = "`cannot open shared object file`, where `lib` and `lib64` differ.",
      fix = "Move it to the top of the wheel, or to `.data/platlib`.",
    },
    {
      name = "metadata",
      title = "The wheel contradicts itself",
      means = [[An error. The file name, METADATA, WHEEL and RECORD disagree, or `.data` has a directory that installers
        do not know. Renaming a wheel or editing it with a zip tool does this.]],
      seen = "An installer that refuses the wheel, or an uninstall that leaves files behind.",
      fix = "Change wheels with `pkgrun tags`, `pkgrun edit`, or `pkgrun unpack` and `pkgrun pack`.",
    },
    {
      name = "size",
      title = "The wheel is too large",
      means = "An error. The file is larger than `max_size`, or under `pypi` than 100 MiB.",
      seen = "No release, since the index refuses the upload.",
      fix = "`pkgrun size WHEEL` says where the bytes are, and what stripping, pruning or splitting would save.",
    },
    {
      name = "pypi",
      title = "PyPI would refuse the wheel",
      means = [[An error, under `pypi`. The name, a tag, a field of METADATA or the zip file breaks one of
        PyPI's rules.]],
      seen = "No release, or half of one, since the upload is refused.",
      fix = "Correct the field that the message names. A local version or a `linux` tag needs an index of your own.",
    },
    {
      name = "file",
      title = "The wheel cannot be read",
      means = "An error. The file is missing, is no zip archive, or has a member that is damaged.",
      seen = "An installer that refuses the wheel.",
      fix = "Download or build it again.",
      cannot_waive = true,
    },
  } },
}
