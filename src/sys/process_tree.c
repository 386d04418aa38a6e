// Finds descendants by reading /proc, without allocating.
#include "sys/process_tree.h"

#include "base/buffer.h"

#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

// Positions in /proc/PID/stat, as proc(5) numbers them.
enum { FIELD_STATE = 3, FIELD_PARENT = 4, FIELD_GROUP = 5, FIELD_IGNORED = 33 };
enum { MOST_FREEZES = 8 };

typedef struct {
    pid_t pid;
    pid_t parent;
    pid_t group;
    uint64_t ignored; // bit N-1 stands for signal N
    bool is_zombie;
} Member;

static uint64_t parse_number(const char *text) {
    uint64_t value = 0;
    for (; *text >= '0' && *text <= '9'; text++)
        value = value * 10 + (uint64_t)(*text - '0');
    return value;
}

static int open_stat(pid_t process) {
    char path[32] = "/proc/";
    char *end = path + strlen(path);
    pid_t scale = 1;
    while (process / scale >= 10)
        scale *= 10;
    for (; scale > 0; scale /= 10)
        *end++ = (char)('0' + process / scale % 10);
    memcpy(end, "/stat", sizeof "/stat");
    return open(path, O_RDONLY | O_CLOEXEC);
}

static bool read_member(pid_t process, Member *member) {
    char line[1024];
    int fd = open_stat(process);
    if (fd < 0)
        return false;
    ssize_t size = read(fd, line, sizeof line - 1);
    close(fd);
    if (size <= 0)
        return false;
    line[size] = '\0';
    *member = (Member){.pid = process};
    const char *at = strrchr(line, ')'); // the name before it may hold spaces and parentheses
    for (int field = FIELD_STATE; at && (at = strchr(at, ' ')); field++) {
        at++;
        if (field == FIELD_STATE)
            member->is_zombie = *at == 'Z';
        else if (field == FIELD_PARENT)
            member->parent = (pid_t)parse_number(at);
        else if (field == FIELD_GROUP)
            member->group = (pid_t)parse_number(at);
        else if (field == FIELD_IGNORED)
            member->ignored = parse_number(at);
    }
    return true;
}

void process_tree_adopt_orphans(void) {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

bool process_tree_descends_from(pid_t process, pid_t ancestor) {
    Member member;
    for (; process > 0 && read_member(process, &member); process = member.parent)
        if (member.parent == ancestor)
            return ancestor > 0;
    return false;
}

// Descendants are found before any is signalled, since one that dies takes its children out of the line.
typedef struct {
    int number;
    pid_t signalled_group;
    Member members[256];
    size_t count;
    size_t signalled;
} Batch;

static bool signal_member(const Batch *batch, const Member *member) {
    if (batch->number != SIGCONT && (member->ignored >> (batch->number - 1) & 1))
        return kill(member->pid, SIGTERM) == 0;
    return (batch->signalled_group && member->group == batch->signalled_group) ||
           kill(member->pid, batch->number) == 0;
}

static void signal_batch(Batch *batch) {
    for (size_t i = 0; i < batch->count; i++)
        batch->signalled += signal_member(batch, &batch->members[i]);
    batch->count = 0;
}

static void consider(Batch *batch, pid_t process, pid_t ancestor) {
    Member *member = &batch->members[batch->count];
    if (process_tree_descends_from(process, ancestor) && read_member(process, member) && !member->is_zombie)
        batch->count++;
    if (batch->count == COUNT_OF(batch->members))
        signal_batch(batch);
}

// What getdents64 gives. Not every C library declares it.
typedef struct {
    uint64_t inode, next;
    unsigned short length;
    unsigned char type;
    char name[];
} DirectoryEntry;

static size_t signal_all(pid_t ancestor, int number, pid_t signalled_group) {
    Batch batch = {.number = number, .signalled_group = signalled_group};
    _Alignas(DirectoryEntry) char entries[8192];
    int proc = open("/proc", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (proc < 0)
        return 0;
    for (long size; (size = syscall(SYS_getdents64, proc, entries, sizeof entries)) > 0;) {
        for (long offset = 0; offset < size; offset += ((DirectoryEntry *)(entries + offset))->length)
            consider(&batch, (pid_t)parse_number(entries + offset + offsetof(DirectoryEntry, name)),
                     ancestor);
    }
    close(proc);
    signal_batch(&batch);
    return batch.signalled;
}

// The tree is frozen meanwhile, or a process that is started during the search would be missed.
size_t process_tree_signal(pid_t ancestor, int number, pid_t signalled_group) {
    size_t frozen = 0;
    for (int round = 0; round < MOST_FREEZES; round++) {
        size_t before = frozen;
        frozen = signal_all(ancestor, SIGSTOP, 0);
        if (frozen == before)
            break;
    }
    size_t count = signal_all(ancestor, number, signalled_group);
    signal_all(ancestor, SIGCONT, 0);
    return count;
}

void process_tree_kill(void) {
    const struct timespec pause = {.tv_nsec = 5L * 1000 * 1000};
    process_tree_adopt_orphans();
    // Bounded, because a process that is stuck in the kernel outlives SIGKILL.
    for (int round = 0; round < 400 && process_tree_signal(getpid(), SIGKILL, 0) > 0; round++)
        nanosleep(&pause, NULL);
}
