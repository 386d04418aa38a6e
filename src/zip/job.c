// Cuts the members into jobs, and does one: read, checksum, compress.
#include "zip/job.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

_Static_assert((int)CHUNK_SIZE == (int)DIGEST_SLICE,
               "the parts of a raw member are the slices of its digest");

bool part_is_last(const Part *part) {
    return part->offset + part->length == part->member->length;
}

void job_plan(Job *job, Backlog *backlog) {
    size_t room = CHUNK_SIZE;
    for (job->count = 0; job->count < JOB_MAX_PARTS && backlog->member < backlog->end;) {
        uint64_t left = backlog->member->length - backlog->offset;
        size_t length = left < CHUNK_SIZE ? (size_t)left : CHUNK_SIZE;
        if (length > room)
            return;
        job->parts[job->count++] =
            (Part){.member = backlog->member, .offset = backlog->offset, .length = length};
        room -= length;
        backlog->offset += length;
        if (length == left)
            *backlog = (Backlog){.member = backlog->member + 1, .end = backlog->end};
    }
}

static bool same_source(const Content *a, const Content *b) {
    return a->path && b->path && strcmp(a->path, b->path) == 0 && a->stamped == b->stamped &&
           file_stamp_equal(&a->stamp, &b->stamp);
}

// Fails if the source changed while it was open.
static bool leave_source(Workbench *bench, Error *error) {
    bool ok = !bench->source.is_open || content_verify(&bench->source, error);
    content_close(&bench->source);
    return ok;
}

// Each thread reads through a copy of the Content, with a descriptor of its own and the same pieces.
static bool read_part(Workbench *bench, const Part *part, unsigned char *bytes, Error *error) {
    const Content *content = part->member->source;
    if (same_source(&bench->source, content)) {
        bench->source.pieces = content->pieces;
    } else {
        if (!leave_source(bench, error))
            return false;
        bench->source = *content;
    }
    return content_open(&bench->source, error) &&
           content_read(&bench->source, part->member->start + part->offset, bytes, part->length, error);
}

static bool run_part(Part *part, unsigned char *output, Workbench *bench, PartHasher hasher, Error *error) {
    const Member *member = part->member;
    unsigned char *bytes = member->raw ? output : bench->input;
    if (!read_part(bench, part, bytes, error) ||
        (member->digest_use == DIGEST_COMPUTE && !hasher.hash(hasher.context, part, bytes, error)))
        return false;
    if (member->digest_use == DIGEST_VERIFY)
        part->digest = digest_bytes(bytes, part->length);
    part->output = output;
    part->output_size = part->length;
    if (member->raw)
        return true;
    part->crc = libdeflate_crc32(0, bench->input, part->length);
    return chunk_deflate(&bench->deflater, bench->input, part->length, part_is_last(part), output,
                         &part->output_size, error);
}

bool job_run(Job *job, Workbench *bench, PartHasher hasher, Error *error) {
    if (!bench->input)
        bench->input = malloc(CHUNK_SIZE);
    if (!job->output)
        job->output = malloc(chunk_bound(CHUNK_SIZE) + JOB_MAX_PARTS * chunk_bound(0));
    if (!bench->input || !job->output)
        return fail_memory(error);
    unsigned char *output = job->output;
    for (Part *part = job->parts; part < job->parts + job->count; part++) {
        if (!run_part(part, output, bench, hasher, error))
            return false;
        output += part->output_size;
    }
    return leave_source(bench, error);
}

void workbench_free(Workbench *bench) {
    deflater_free(&bench->deflater);
    free(bench->input);
    content_close(&bench->source);
}
