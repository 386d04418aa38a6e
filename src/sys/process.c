#include "sys/process.h"

#include "sys/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static bool open_capture(FILE **capture, Error *error) {
    *capture = tmpfile();
    return (*capture && fcntl(fileno(*capture), F_SETFD, FD_CLOEXEC) == 0) ||
           fail_errno(error, "cannot make a temporary file");
}

// The pipe closes on a successful exec, so anything read from it is the errno of a failed one.
_Noreturn static void become(const Process *process, const Command *command, int report) {
    if ((!process->output || dup2(fileno(process->output), STDOUT_FILENO) >= 0) &&
        (!process->errors || dup2(fileno(process->errors), STDERR_FILENO) >= 0) &&
        (!command->directory || chdir(command->directory) == 0))
        execve(command->program, (char *const *)command->arguments, (char *const *)command->environment);
    int code = errno;
    _exit(write(report, &code, sizeof code) < 0 ? 126 : 127);
}

bool process_start(Process *process, const Command *command, Error *error) {
    if ((command->capture_output && !open_capture(&process->output, error)) ||
        (command->capture_errors && !open_capture(&process->errors, error)))
        return false;
    int report[2];
    if (pipe2(report, O_CLOEXEC) != 0)
        return fail_errno(error, "cannot start %s", command->program);
    fflush(NULL);
    pid_t pid = fork();
    if (pid == 0)
        become(process, command, report[1]);
    int code = pid < 0 ? errno : 0;
    close(report[1]);
    while (pid > 0 && read(report[0], &code, sizeof code) < 0 && errno == EINTR)
        continue;
    close(report[0]);
    process->pid = pid > 0 ? pid : 0;
    errno = code;
    return code == 0 || fail_errno(error, "cannot start %s", command->program);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static bool ends_within(pid_t pid, double timeout) {
    for (double deadline = now() + timeout; now() < deadline;) {
        siginfo_t info = {0};
        if (waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0)
            return true;
        nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
    }
    return false;
}

bool process_wait(Process *process, double timeout, Error *error) {
    if (process->pid == 0)
        return true;
    process->timed_out = timeout > 0 && !ends_within(process->pid, timeout);
    if (process->timed_out)
        kill(process->pid, SIGKILL);
    int status;
    while (waitpid(process->pid, &status, 0) < 0)
        if (errno != EINTR)
            return fail_errno(error, "cannot wait for process %d", (int)process->pid);
    process->pid = 0;
    process->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    process->status = process->signal ? 128 + process->signal : WEXITSTATUS(status);
    return true;
}

bool process_read_capture(FILE *capture, Buffer *text, Error *error) {
    struct stat status;
    if (fstat(fileno(capture), &status) != 0)
        return fail_errno(error, "cannot read a command's output");
    void *bytes = buffer_extend(text, (size_t)status.st_size);
    if (!bytes)
        return fail_memory(error);
    return file_read_at(fileno(capture), "a command's output", 0, bytes, (size_t)status.st_size, error);
}

void process_free(Process *process) {
    if (process->pid > 0 && waitpid(process->pid, NULL, WNOHANG) == 0) {
        kill(process->pid, SIGKILL);
        waitpid(process->pid, NULL, 0);
    }
    if (process->output)
        fclose(process->output);
    if (process->errors)
        fclose(process->errors);
    *process = (Process){0};
}
