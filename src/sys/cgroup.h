// The share of the processors that control groups leave to this process.
#ifndef PKGRUN_SYS_CGROUP_H
#define PKGRUN_SYS_CGROUP_H

// The lowest CPU quota of the process's group and of those above it, rounded up to whole processors, or 0 if
// there is none. `membership` is a file like /proc/self/cgroup, and `mount` a directory like /sys/fs/cgroup.
unsigned cgroup_cpus(const char *membership, const char *mount);

#endif
