// A share of the writer's work for one core: a chunk of a large member, or a batch of small ones.
#ifndef PKGRUN_ZIP_JOB_H
#define PKGRUN_ZIP_JOB_H

#include "zip/chunk.h"
#include "zip/member.h"

enum { JOB_MAX_PARTS = 128 };

// A range of a member's bytes, and what it became: the output, and after it perhaps a range of another
// archive.
typedef struct {
    Member *member;
    const Stretch *stretch; // that it lies in, if the member is spliced
    uint64_t offset;
    size_t length;
    bool starts_stretch; // a member that is not spliced counts as one stretch
    bool is_last;
    uint32_t crc;        // of the range
    uint32_t output_crc; // if it was deflated
    const unsigned char *output;
    size_t output_size;
    const Content *copy_source;
    uint64_t copy_start, copy_size;
} Part;

typedef struct {
    Part parts[JOB_MAX_PARTS];
    size_t count;
    unsigned char *output; // holds the parts' outputs; made on first use, and the owner's to free
} Job;

// The work that no job has taken yet.
typedef struct {
    Member *member;
    Member *end;
    uint64_t offset;
    size_t stretch;
} Backlog;

// Scratch space for one thread. Set the deflater's level and zero the rest.
typedef struct {
    Deflater deflater;
    unsigned char *input;
    Content source; // the last file read, kept open because copied members share one
} Workbench;

// Called with each part's bytes as they were read, if the member's digest is to be computed.
typedef struct {
    bool (*hash)(void *context, const Part *part, const void *bytes, Error *error);
    void *context;
} PartHasher;

// Moves the next share of a backlog that is not empty into the job.
void job_plan(Job *job, Backlog *backlog);
// Reads, hashes and compresses the parts.
bool job_run(Job *job, Workbench *bench, PartHasher hasher, Error *error);
void workbench_free(Workbench *bench);

#endif
