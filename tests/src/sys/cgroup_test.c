// The lowest quota on the way from a process's control group to the root is the one that holds.
#include "sys/cgroup.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

// Lays files out with a shell script, in a new directory that stands for the mount.
static unsigned cpus_after(const char *script) {
    char mount[] = "/tmp/pkgrun-cgroup-XXXXXX", text[1024];
    assert_non_null(mkdtemp(mount));
    snprintf(text, sizeof text, "set -e; cd %s; mkdir -p a/b cpu/a/b; %s", mount, script);
    assert_int_equal(system(text), 0);
    snprintf(text, sizeof text, "%s/self", mount);
    unsigned cpus = cgroup_cpus(text, mount);
    snprintf(text, sizeof text, "rm -r %s", mount);
    assert_int_equal(system(text), 0);
    return cpus;
}

static void the_lowest_quota_of_version_2_holds(void **state) {
    (void)state;
    assert_int_equal(cpus_after("echo 0::/a/b >self; echo max 100000 >a/b/cpu.max"), 0);
    assert_int_equal(cpus_after("echo 0::/a/b >self; echo 250000 100000 >a/b/cpu.max"), 3);
    assert_int_equal(cpus_after("echo 0::/a/b >self; echo 8 1 >a/b/cpu.max; echo 2 1 >a/cpu.max"), 2);
    assert_int_equal(cpus_after("echo 0::/a >self; echo 2 1 >a/b/cpu.max; echo 5 1 >cpu.max"), 5);
    assert_int_equal(cpus_after("echo 0::/ >self; echo 1 2 >cpu.max"), 1);
    assert_int_equal(cpus_after("echo 0::/not/mounted >self; echo 4 1 >cpu.max"), 4);
}

static void version_1_is_read_for_the_cpu_controller(void **state) {
    (void)state;
    assert_int_equal(
        cpus_after("printf '5:cpuset:/a/b\\n4:cpuacct,cpu:/a\\n0::/\\n' >self; cd cpu;"
                   "echo 1 | tee cpu.cfs_period_us a/cpu.cfs_period_us a/b/cpu.cfs_period_us "
                   ">a/b/cpu.cfs_quota_us; echo -1 >cpu.cfs_quota_us; echo 6 >a/cpu.cfs_quota_us"),
        6);
}

static void no_groups_are_no_quota(void **state) {
    (void)state;
    assert_int_equal(cpus_after("true"), 0);
    assert_int_equal(cpus_after("echo nonsense >self"), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_lowest_quota_of_version_2_holds),
                                       cmocka_unit_test(version_1_is_read_for_the_cpu_controller),
                                       cmocka_unit_test(no_groups_are_no_quota)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
