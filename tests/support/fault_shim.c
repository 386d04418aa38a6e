// A preloaded library that makes one call go wrong: see support/faults.lua.
//
// FAULT names the kind, and FAULT_AT which of the calls that are open to it is hit, counted over the process
// and its forks in the file FAULT_COUNTER. FAULT_PATH is what changes or vanishes. With FAULT_NFS there is no
// O_TMPFILE.
// FAULT_SIGNAL is a signal's number, negative for the process group that the first process leads.
// With FAULT_OWN, the allocations of libraries other than Lua never fail.
#undef _FILE_OFFSET_BITS
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { ALLOCATES = 1, LUA_ALLOCATES = 2, OPENS = 4, GROWS = 8, ALTERS = 16, READS = 32 };

typedef struct {
    const char *name;
    int calls;
    int code;
    long length; // how many calls in a row fail
    void (*act)(void);
} Fault;

typedef struct {
    uintptr_t start, size;
} Range;

static const Fault *fault;
static const char *victim;
static atomic_long *counter;
static long first_hit;
static pid_t first_process;
static int signal_number;
static bool is_nfs, spares_libraries;
static Range lua_code, own_code;

static void kill_all(void) {
    kill(first_process, SIGKILL);
    raise(SIGKILL);
}

static void send_signal(void) {
    kill(signal_number < 0 ? -first_process : first_process, abs(signal_number));
}

static void vanish(void) {
    syscall(SYS_renameat2, AT_FDCWD, victim, AT_FDCWD, getenv("FAULT_TRASH"), 0);
}

static void shrink(void) {
    syscall(SYS_truncate, victim, 100L);
}

// Overwrites both ends, so that a reader who is between them has half of the change.
static void change(void) {
    long fd = syscall(SYS_openat, AT_FDCWD, victim, O_WRONLY), size = lseek((int)fd, 0, SEEK_END);
    syscall(SYS_pwrite64, fd, "#", 1L, 0L);
    syscall(SYS_pwrite64, fd, "#", 1L, size - 1);
    syscall(SYS_close, fd);
}

static void close_pipe(void) {
    int ends[2];
    if (syscall(SYS_pipe2, ends, 0) != 0)
        abort();
    dup2(ends[1], STDOUT_FILENO);
    dup2(ends[1], STDERR_FILENO);
    close(ends[0]);
    close(ends[1]);
}

// Lua collects garbage and asks again, so it takes two failures for it to notice one.
static const Fault FAULTS[] = {
    {"allocation", ALLOCATES, ENOMEM, 1, NULL},
    {"lua_allocation", LUA_ALLOCATES, ENOMEM, 2, NULL},
    {"memory", ALLOCATES | LUA_ALLOCATES, ENOMEM, INT32_MAX, NULL},
    {"descriptor", OPENS, EMFILE, 1, NULL},
    {"full", GROWS, ENOSPC, INT32_MAX, NULL},
    {"read_only", GROWS | ALTERS, EROFS, INT32_MAX, NULL},
    {"kill", GROWS | ALTERS, 0, 1, kill_all},
    {"signal", GROWS | ALTERS, 0, 1, send_signal},
    {"pipe", GROWS, 0, 1, close_pipe},
    {"vanish", GROWS | ALTERS, 0, 1, vanish},
    {"shrink", READS, 0, 1, shrink},
    {"change", READS, 0, 1, change},
};

static bool fails(int call) {
    if (!fault || !(fault->calls & call))
        return false;
    long since = ++*counter - first_hit;
    if (first_hit == 0 || since < 0 || since >= fault->length)
        return false;
    if (fault->act)
        fault->act();
    else
        errno = fault->code;
    return !fault->act;
}

static int find_code(struct dl_phdr_info *object, size_t size, void *unused) {
    (void)size, (void)unused;
    Range *code = strstr(object->dlpi_name, "liblua") ? &lua_code : *object->dlpi_name ? NULL : &own_code;
    for (int i = 0; code && i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == PT_LOAD && (object->dlpi_phdr[i].p_flags & PF_X))
            *code = (Range){object->dlpi_addr + object->dlpi_phdr[i].p_vaddr, object->dlpi_phdr[i].p_memsz};
    return 0;
}

static const char *setting(const char *name) {
    const char *value = getenv(name);
    return value ? value : "";
}

__attribute__((constructor)) static void start(void) {
    int fd = open(setting("FAULT_COUNTER"), O_RDWR);
    counter = mmap(NULL, sizeof *counter, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    unsetenv("LD_PRELOAD"); // other programs are not on trial
    alarm(120);             // so that a hang fails the test
    dl_iterate_phdr(find_code, NULL);
    first_hit = strtol(setting("FAULT_AT"), NULL, 10);
    first_process = getpid();
    signal_number = (int)strtol(setting("FAULT_SIGNAL"), NULL, 10);
    victim = setting("FAULT_PATH");
    spares_libraries = *setting("FAULT_OWN");
    is_nfs = *setting("FAULT_NFS");
    for (size_t i = 0; i < sizeof FAULTS / sizeof *FAULTS; i++)
        if (strcmp(FAULTS[i].name, setting("FAULT")) == 0)
            fault = &FAULTS[i];
}

// The first thing that gcov does at exit is to ask for its settings, and it checks no allocation.
char *getenv(const char *name) {
    if (strncmp(name, "GCOV_PREFIX", strlen("GCOV_PREFIX")) == 0)
        fault = NULL;
    return secure_getenv(name);
}

static int allocation_by(const void *caller) {
    if ((uintptr_t)caller - lua_code.start < lua_code.size)
        return LUA_ALLOCATES;
    return !spares_libraries || (uintptr_t)caller - own_code.start < own_code.size ? ALLOCATES : 0;
}

// Messages still get out, and so does what a worker tells its parent.
static int write_to(int fd) {
    struct stat status;
    bool is_counted = fault && (fault->calls & GROWS) && fd > STDERR_FILENO;
    return is_counted && fstat(fd, &status) == 0 && S_ISREG(status.st_mode) ? GROWS : 0;
}

// An old glibc's dlsym calls calloc, and does without if that fails.
static void *look_up(const char *name) {
    static _Thread_local volatile bool is_looking __attribute__((tls_model("initial-exec")));
    if (is_looking)
        return NULL;
    is_looking = true;
    void *found = dlsym(RTLD_NEXT, name);
    is_looking = false;
    return found;
}

#define TEXT(name) #name // once it is expanded: on musl, pwrite64 is a macro for pwrite
// NOLINTBEGIN(bugprone-macro-parentheses)
#define WRAP(type, name, call, failed, parameters, arguments)                                                \
    type wrapped_##name parameters __asm__(TEXT(name));                                                      \
    type wrapped_##name parameters {                                                                         \
        static type(*_Atomic real) parameters;                                                               \
        if (!real)                                                                                           \
            real = (type(*) parameters)look_up(TEXT(name));                                                  \
        return !real || fails(call) ? (failed) : real arguments;                                             \
    }
// NOLINTEND(bugprone-macro-parentheses)
#define ALLOCATION allocation_by(__builtin_return_address(0))

WRAP(void *, malloc, ALLOCATION, NULL, (size_t size), (size))
WRAP(void *, calloc, ALLOCATION, NULL, (size_t count, size_t size), (count, size))
WRAP(void *, realloc, ALLOCATION, NULL, (void *block, size_t size), (block, size))
WRAP(pid_t, fork, ALLOCATES, -1, (void), ())
WRAP(int, pthread_create, ALLOCATES, EAGAIN, (void *a, void *b, void *c, void *d), (a, b, c, d))
WRAP(ssize_t, write, write_to(fd), -1, (int fd, const void *bytes, size_t size), (fd, bytes, size))
WRAP(ssize_t, pwrite64, write_to(fd), -1, (int fd, const void *bytes, size_t size, off64_t at),
     (fd, bytes, size, at))
WRAP(ssize_t, pread64, READS, -1, (int fd, void *bytes, size_t size, off64_t at), (fd, bytes, size, at))
WRAP(int, mkdir, GROWS, -1, (const char *path, mode_t mode), (path, mode))
WRAP(int, linkat, GROWS, -1, (int a, const char *from, int b, const char *to, int c), (a, from, b, to, c))
WRAP(int, rename, GROWS, -1, (const char *from, const char *to), (from, to))
WRAP(int, unlinkat, ALTERS, -1, (int parent, const char *name, int flags), (parent, name, flags))
WRAP(int, pipe2, OPENS, -1, (int *ends, int flags), (ends, flags))
WRAP(int, socketpair, OPENS, -1, (int a, int b, int c, int *ends), (a, b, c, ends))
WRAP(FILE *, fopen64, OPENS | (mode[0] == 'r' ? 0 : GROWS), NULL, (const char *path, const char *mode),
     (path, mode))

static int open_file(int parent, const char *path, int flags, va_list rest) {
    bool is_unnamed = (flags & O_TMPFILE) == O_TMPFILE, creates = is_unnamed || (flags & O_CREAT);
    if (is_unnamed && is_nfs) {
        errno = EOPNOTSUPP;
        return -1;
    }
    if (fails(OPENS | (creates ? GROWS : 0)))
        return -1;
    return (int)syscall(SYS_openat, parent, path, flags, creates ? va_arg(rest, mode_t) : 0);
}

int open64(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int fd = open_file(AT_FDCWD, path, flags, rest);
    va_end(rest);
    return fd;
}

int openat64(int parent, const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int fd = open_file(parent, path, flags, rest);
    va_end(rest);
    return fd;
}
