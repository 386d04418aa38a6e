// Reads CPU quotas, from either version of control groups.
#include "sys/cgroup.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The first or second number in a file; 0 if there is none, as for "max".
static long read_number(const char *directory, const char *name, int index) {
    char path[PATH_MAX], line[64] = "", *rest = line;
    int length = snprintf(path, sizeof path, "%s/%s", directory, name);
    FILE *file = length < PATH_MAX ? fopen(path, "re") : NULL;
    if (!file)
        return 0;
    if (!fgets(line, sizeof line, file))
        line[0] = '\0';
    fclose(file);
    if (index > 0)
        strtol(line, &rest, 10);
    return strtol(rest, NULL, 10);
}

static unsigned quota_in(const char *directory) {
    long quota = read_number(directory, "cpu.max", 0), period = read_number(directory, "cpu.max", 1);
    if (quota <= 0) {
        quota = read_number(directory, "cpu.cfs_quota_us", 0);
        period = read_number(directory, "cpu.cfs_period_us", 0);
    }
    return quota > 0 && period > 0 ? (unsigned)((quota - 1) / period + 1) : 0;
}

static unsigned lower(unsigned one, unsigned other) {
    return one == 0 || (other != 0 && other < one) ? other : one;
}

// A container may see only the end of its group's path, as the root, so absent directories are passed over.
static unsigned lowest_along(const char *mount, const char *hierarchy, const char *group) {
    char directory[PATH_MAX];
    if (snprintf(directory, sizeof directory, "%s%s%s/", mount, hierarchy, group) >= PATH_MAX)
        return 0;
    char *below_root = directory + strlen(mount) + strlen(hierarchy);
    unsigned lowest = 0;
    for (char *slash; (slash = strrchr(below_root, '/'));) {
        *slash = '\0';
        lowest = lower(lowest, quota_in(directory));
    }
    return lowest;
}

// A line is "NUMBER:CONTROLLERS:GROUP". Version 2 names no controllers.
static unsigned quota_of_line(char *line, const char *mount) {
    strsep(&line, ":");
    char *controllers = strsep(&line, ":"), *group = strsep(&line, "\n");
    if (!group)
        return 0;
    if (*controllers == '\0')
        return lowest_along(mount, "", group);
    while (controllers)
        if (strcmp(strsep(&controllers, ","), "cpu") == 0)
            return lowest_along(mount, "/cpu", group);
    return 0;
}

unsigned cgroup_cpus(const char *membership, const char *mount) {
    FILE *file = fopen(membership, "re");
    if (!file)
        return 0;
    unsigned lowest = 0;
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);)
        lowest = lower(lowest, quota_of_line(line, mount));
    fclose(file);
    return lowest;
}
