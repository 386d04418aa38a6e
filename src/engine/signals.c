// The signal handlers of a run and of its workers.
#include "engine/signals.h"

#include "base/buffer.h"
#include "sys/process_tree.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { GRACE_SECONDS = 10, REPORT_SECONDS = 3, PARENT_DIED = SIGUSR1 };

typedef void (*Handler)(int number, siginfo_t *info, void *context);

static const int STOP_SIGNALS[] = {SIGINT, SIGTERM, SIGHUP};
static volatile sig_atomic_t received;
static volatile sig_atomic_t has_killed;

static void handle(int number, Handler handler, int flags) {
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_RESTART | flags};
    sigemptyset(&action.sa_mask);
    sigaction(number, &action, NULL);
}

static void handle_stop_signals(Handler handler) {
    for (size_t i = 0; i < COUNT_OF(STOP_SIGNALS); i++) {
        struct sigaction before;
        // What nohup or a shell's `&` has set to be ignored stays so.
        if (sigaction(STOP_SIGNALS[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            handle(STOP_SIGNALS[i], handler, SA_NODEFER);
    }
}

static void mask_signal(int how, int number) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    sigprocmask(how, &set, NULL);
}

static _Noreturn void end_by(int number) {
    (void)signal(number, SIG_DFL);
    mask_signal(SIG_UNBLOCK, number);
    (void)raise(number);
    _exit(128 + number); // process 1 of a container cannot die of its own signal
}

static _Noreturn void end_after_children(int number) {
    while (waitpid(-1, NULL, 0) > 0 || errno == EINTR)
        continue;
    end_by(number);
}

static void on_stop(int number, siginfo_t *info, void *context) {
    (void)context;
    int saved = errno;
    if (has_killed) {
        end_by(received); // held up by a reader that does not read, or a child that belongs to root
    } else if (received) {
        process_tree_kill();
        has_killed = 1;
        alarm(REPORT_SECONDS);
    } else {
        received = number;
        process_tree_adopt_orphans();
        // The terminal has sent Ctrl-C to the whole group, and a second one would cut clean-ups short.
        bool from_terminal = number == SIGINT && info->si_code == SI_KERNEL;
        process_tree_signal(getpid(), number, from_terminal ? getpgrp() : 0);
        handle(SIGALRM, on_stop, 0);
        alarm(GRACE_SECONDS);
    }
    errno = saved;
}

static void on_stop_then_end(int number, siginfo_t *info, void *context) {
    on_stop(number, info, context);
    end_after_children(received);
}

static void on_child(int number, siginfo_t *info, void *context) {
    (void)number, (void)info, (void)context; // it only has to wake ppoll()
}

void signals_end_run(void) {
    handle_stop_signals(on_stop_then_end);
}

void signals_interrupt_run(void) {
    process_tree_adopt_orphans();
    handle_stop_signals(on_stop);
    handle(SIGCHLD, on_child, SA_NOCLDSTOP);
    mask_signal(SIG_BLOCK, SIGCHLD);
}

int signals_received(void) {
    return received;
}

static sigset_t stop_signals(void) {
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(STOP_SIGNALS); i++)
        sigaddset(&set, STOP_SIGNALS[i]);
    return set;
}

void signals_block(sigset_t *waiting) {
    sigset_t set = stop_signals();
    sigprocmask(SIG_BLOCK, &set, waiting);
    sigdelset(waiting, SIGCHLD);
}

void signals_unblock(void) {
    sigset_t set = stop_signals();
    sigprocmask(SIG_UNBLOCK, &set, NULL);
}

void signals_finish(void) {
    if (received)
        end_after_children(received);
}

static void on_worker_stop(int number, siginfo_t *info, void *context) {
    (void)info, (void)context;
    end_after_children(number);
}

static void on_parent_died(int number, siginfo_t *info, void *context) {
    (void)number, (void)info, (void)context;
    process_tree_kill();
    _exit(1);
}

void signals_enter_worker(pid_t parent) {
    handle_stop_signals(on_worker_stop);
    handle(PARENT_DIED, on_parent_died, 0);
    (void)signal(SIGCHLD, SIG_DFL);
    prctl(PR_SET_PDEATHSIG, PARENT_DIED);
    if (getppid() != parent)
        _exit(1);
    if (received) // it came just before the fork, so the parent has not passed it on
        end_after_children(received);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}
