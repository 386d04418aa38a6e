// Forks workers, wires their descriptors and collects what they say.
#include "engine/workers.h"

#include "engine/signals.h"
#include "sys/file.h"
#include "sys/threads.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static void close_all(int fds[STREAM_COUNT]) {
    for (size_t stream = 0; stream < STREAM_COUNT; stream++) {
        if (fds[stream] >= 0)
            close(fds[stream]);
        fds[stream] = -1;
    }
}

static void release(Worker *worker) {
    if (worker->pid)
        close_all(worker->fds);
    worker->pid = 0;
    worker->has_ended = false;
}

bool workers_open(Workers *workers, size_t count, Error *error) {
    workers->slots = calloc(count + 1, sizeof(Worker));
    workers->polled = calloc(count * STREAM_COUNT + 1, sizeof(struct pollfd));
    if (!workers->slots || !workers->polled)
        return fail_memory(error);
    workers->count = count;
    workers->channel = -1;
    threads_cpus(); // found out once, for every worker
    signals_interrupt_run();
    return true;
}

static bool open_streams(Wiring wiring, int ours[STREAM_COUNT], int theirs[STREAM_COUNT]) {
    for (Stream stream = 0; stream < STREAM_COUNT; stream++) {
        int ends[2];
        if (stream == STREAM_CHANNEL) {
            if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
                return false;
        } else if (wiring == WIRING_CONSOLE || (wiring == WIRING_MERGED && stream == STREAM_OUTPUT)) {
            continue;
        } else if (pipe2(ends, O_CLOEXEC) != 0) {
            return false;
        }
        ours[stream] = ends[0];
        theirs[stream] = ends[1];
    }
    return true;
}

static bool redirect(Wiring wiring, const int fds[STREAM_COUNT]) {
    if (wiring == WIRING_CONSOLE)
        return true;
    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (nothing < 0)
        return false;
    int output = fds[wiring == WIRING_MERGED ? STREAM_ERROR : STREAM_OUTPUT];
    bool done = dup2(nothing, STDIN_FILENO) >= 0 && dup2(output, STDOUT_FILENO) >= 0 &&
                dup2(fds[STREAM_ERROR], STDERR_FILENO) >= 0;
    close(nothing);
    return done;
}

static void become_worker(Workers *workers, pid_t parent, Wiring wiring, int fds[STREAM_COUNT]) {
    for (size_t slot = 0; slot < workers->count; slot++)
        release(&workers->slots[slot]);
    if (!redirect(wiring, fds))
        _exit(1);
    workers->channel = fds[STREAM_CHANNEL];
    fds[STREAM_CHANNEL] = -1;
    signals_enter_worker(parent);
}

// glibc puts off sorting freed blocks until it is asked for a large one. Were that left to the workers, each
// would do it again, and a run would take time with the square of its steps.
static void settle_heap(void) {
    enum { LARGE_BLOCK = 32 * 1024 };
    void *volatile large = malloc(LARGE_BLOCK);
    free(large);
}

bool workers_fork(Workers *workers, size_t slot, Wiring wiring, bool *in_worker, Error *error) {
    Worker *worker = &workers->slots[slot];
    int theirs[STREAM_COUNT] = {-1, -1, -1};
    release(worker);
    for (size_t stream = 0; stream < STREAM_COUNT; stream++)
        worker->fds[stream] = -1;

    (void)fflush(NULL); // or both processes would write what is buffered
    settle_heap();
    sigset_t unused;
    signals_block(&unused);
    pid_t parent = getpid();
    pid_t pid = open_streams(wiring, worker->fds, theirs) ? fork() : -1;
    bool started = pid >= 0 || fail_errno(error, "cannot start a worker");
    if (pid > 0)
        worker->pid = pid;
    else
        close_all(worker->fds);
    *in_worker = pid == 0;
    if (*in_worker)
        become_worker(workers, parent, wiring, theirs);
    else
        signals_unblock();
    close_all(theirs);
    return started;
}

// Orphans that this process has adopted are reaped here too.
static void reap(Workers *workers) {
    int status;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
        for (size_t slot = 0; slot < workers->count; slot++) {
            if (workers->slots[slot].pid == pid) {
                workers->slots[slot].has_ended = true;
                workers->slots[slot].status = status;
            }
        }
    }
}

static bool sleep_until_news(Workers *workers, double seconds, Error *error) {
    nfds_t count = 0; // only open descriptors are listed, since poll refuses more entries than may be open
    for (size_t slot = 0; slot < workers->count; slot++) {
        const Worker *worker = &workers->slots[slot];
        for (size_t stream = 0; worker->pid && stream < STREAM_COUNT; stream++)
            if (worker->fds[stream] >= 0)
                workers->polled[count++] = (struct pollfd){.fd = worker->fds[stream], .events = POLLIN};
    }
    struct timespec timeout = {.tv_sec = (time_t)seconds};
    timeout.tv_nsec = (long)((seconds - (double)timeout.tv_sec) * 1e9);
    sigset_t waiting;
    signals_block(&waiting);
    bool waited = signals_received() != workers->signal_seen ||
                  ppoll(workers->polled, count, &timeout, &waiting) >= 0 || errno == EINTR ||
                  fail_errno(error, "cannot wait for the steps");
    workers->signal_seen = signals_received();
    signals_unblock();
    return waited;
}

// Takes what is there now and no more, so that a writer that never stops cannot hold up the loop.
static bool take_available(Worker *worker, size_t stream, bool hung_up, Error *error) {
    int available = 0;
    if (ioctl(worker->fds[stream], FIONREAD, &available) == 0 && available > 0) {
        void *room = buffer_extend(&worker->received[stream], (size_t)available);
        if (!room)
            return fail_memory(error);
        ssize_t size = read(worker->fds[stream], room, (size_t)available);
        buffer_truncate(&worker->received[stream], size > 0 ? (size_t)size : 0);
    } else if (hung_up) {
        close(worker->fds[stream]);
        worker->fds[stream] = -1;
    }
    return true;
}

bool workers_wait(Workers *workers, double seconds, Error *error) {
    for (size_t slot = 0; slot < workers->count; slot++) {
        Worker *worker = &workers->slots[slot];
        if (worker->has_ended)
            release(worker);
        for (size_t stream = 0; stream < STREAM_COUNT; stream++)
            buffer_truncate(&worker->received[stream], 0);
    }
    if (!sleep_until_news(workers, seconds, error))
        return false;
    // Ends, then messages, then output: whatever came before one of them is then among what is read after.
    reap(workers);
    const struct pollfd *polled = workers->polled;
    for (size_t slot = 0; slot < workers->count; slot++) {
        for (size_t stream = 0; workers->slots[slot].pid && stream < STREAM_COUNT; stream++) {
            if (workers->slots[slot].fds[stream] < 0)
                continue;
            bool hung_up = (polled++)->revents & (POLLHUP | POLLERR);
            if (!take_available(&workers->slots[slot], stream, hung_up, error))
                return false;
        }
    }
    return true;
}

void workers_answer(const Workers *workers, size_t slot, const void *bytes, size_t size) {
    struct iovec parts[] = {{&size, sizeof size}, {(void *)bytes, size}};
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = COUNT_OF(parts)};
    // Only the worker's death, which the next wait reports, or a signal that ends it too, cuts this short.
    (void)sendmsg(workers->slots[slot].fds[STREAM_CHANNEL], &message, MSG_NOSIGNAL);
}

void workers_close(Workers *workers) {
    for (size_t slot = 0; slot < workers->count; slot++) {
        release(&workers->slots[slot]);
        for (size_t stream = 0; stream < STREAM_COUNT; stream++)
            buffer_free(&workers->slots[slot].received[stream]);
    }
    free(workers->slots);
    free(workers->polled);
    *workers = (Workers){0};
}

static bool receive_all(int fd, void *bytes, size_t size, Error *error) {
    for (size_t done = 0; done < size;) {
        ssize_t count = read(fd, (char *)bytes + done, size - done);
        if (count <= 0)
            return fail(error, "pkgrun has ended");
        done += (size_t)count;
    }
    return true;
}

bool worker_send(const Workers *workers, const void *bytes, size_t size, Buffer *answer, Error *error) {
    (void)fflush(NULL);
    size_t length;
    if (!file_write_all(workers->channel, "the channel to pkgrun", bytes, size, error) ||
        !receive_all(workers->channel, &length, sizeof length, error))
        return false;
    void *room = buffer_extend(answer, length);
    return room ? receive_all(workers->channel, room, length, error) : fail_memory(error);
}

// Present only under gcov and LeakSanitizer, which do their work at exit().
void gcov_dump(void) __asm__("__gcov_dump") __attribute__((weak));
void lsan_check(void) __asm__("__lsan_do_leak_check") __attribute__((weak));

void worker_exit(int status) {
    (void)fflush(NULL);
    if (gcov_dump)
        gcov_dump();
    if (lsan_check)
        lsan_check();
    _exit(status); // exit() would run every library's destructors, which costs as much as a small step
}
