// Running a program with posix_spawn, with a timeout and its output captured.
#include "sys/process.h"

#include "sys/atomic_file.h"
#include "sys/file.h"
#include "sys/process_tree.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

// Gives an errno. The command starts with no signal blocked, whatever the scheduler blocks.
static int spawn(Process *process, const Command *command) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    int code = posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    if (code == 0 && process->output > 0)
        code = posix_spawn_file_actions_adddup2(&actions, process->output, STDOUT_FILENO);
    if (code == 0 && process->errors > 0)
        code = posix_spawn_file_actions_adddup2(&actions, process->errors, STDERR_FILENO);
    if (code == 0)
        code = posix_spawn(&process->pid, command->program, &actions, &attributes,
                           (char *const *)command->arguments, (char *const *)command->environment);
    if (code != 0)
        process->pid = 0;
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return code;
}

// Before glibc 2.29, posix_spawn cannot change the directory, so this process goes there and back.
static int spawn_in_directory(Process *process, const Command *command) {
    int home = open(".", O_PATH | O_CLOEXEC);
    if (home < 0)
        return errno;
    int code = chdir(command->directory) == 0 ? spawn(process, command) : errno;
    if (fchdir(home) != 0)
        code = errno;
    close(home);
    return code;
}

bool process_start(Process *process, const Command *command, Error *error) {
    const char *room = atomic_file_scratch_directory();
    if ((command->capture_output && !atomic_file_open_scratch(room, &process->output, error)) ||
        (command->capture_errors && !atomic_file_open_scratch(room, &process->errors, error)))
        return false;
    (void)fflush(NULL);
    errno = command->directory ? spawn_in_directory(process, command) : spawn(process, command);
    return errno == 0 || fail_errno(error, "cannot start %s", command->program);
}

// The root goes last, or its descendants would be orphans that cannot be told from any other process.
static void kill_tree(pid_t root) {
    kill(root, SIGSTOP);
    process_tree_signal(root, SIGKILL, 0);
    kill(root, SIGKILL);
}

double process_clock(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

bool process_ends_within(const Process *process, double timeout) {
    for (double deadline = process_clock() + timeout; process_clock() < deadline;) {
        siginfo_t info = {0};
        if (waitid(P_PID, (id_t)process->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0)
            return true;
        nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
    }
    return false;
}

bool process_wait(Process *process, double timeout, Error *error) {
    if (process->pid == 0)
        return true;
    process->timed_out = timeout > 0 && !process_ends_within(process, timeout);
    if (process->timed_out)
        kill_tree(process->pid);
    int status;
    while (waitpid(process->pid, &status, 0) < 0)
        if (errno != EINTR)
            return fail_errno(error, "cannot wait for process %d", (int)process->pid);
    process->pid = 0;
    process->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    process->status = process->signal ? 128 + process->signal : WEXITSTATUS(status);
    return true;
}

bool process_read_capture(int capture, Buffer *text, Error *error) {
    struct stat status;
    if (fstat(capture, &status) != 0)
        return fail_errno(error, "cannot read a command's output");
    void *bytes = buffer_extend(text, (size_t)status.st_size);
    if (!bytes)
        return fail_memory(error);
    return file_read_at(capture, "a command's output", 0, bytes, (size_t)status.st_size, error);
}

void process_free(Process *process) {
    if (process->pid > 0 && waitpid(process->pid, NULL, WNOHANG) == 0) {
        kill_tree(process->pid);
        waitpid(process->pid, NULL, 0);
    }
    if (process->output > 0)
        close(process->output);
    if (process->errors > 0)
        close(process->errors);
    *process = (Process){0};
}
