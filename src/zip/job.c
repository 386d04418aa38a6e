// Cuts the members into jobs, and does one: read, checksum, compress.
#include "zip/job.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static Part next_part(const Backlog *backlog) {
    Member *member = backlog->member;
    Part part = {.member = member, .offset = backlog->offset};
    uint64_t start = 0, end = member->length;
    if (member->stretches) {
        part.stretch = &member->stretches[backlog->stretch];
        start = backlog->stretch > 0 ? part.stretch[-1].end : 0;
        end = part.stretch->end;
    }
    part.length = (size_t)MIN(end - part.offset, CHUNK_SIZE);
    part.starts_stretch = part.offset == start;
    part.is_last = part.offset + part.length == member->length && !(part.stretch && part.stretch->is_copied);
    return part;
}

void job_plan(Job *job, Backlog *backlog) {
    size_t room = CHUNK_SIZE;
    for (job->count = 0; job->count < JOB_MAX_PARTS && backlog->member < backlog->end;) {
        Part part = next_part(backlog);
        if (part.length > room)
            return;
        job->parts[job->count++] = part;
        room -= part.length;
        backlog->offset += part.length;
        if (part.is_last)
            *backlog = (Backlog){.member = backlog->member + 1, .end = backlog->end};
        else if (part.stretch && backlog->offset == part.stretch->end)
            backlog->stretch++;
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

// Like a copied stretch, a large member is copied whole with its first part, while the others are being read.
static bool run_raw_part(Part *part, unsigned char *output, Workbench *bench, Error *error) {
    const Member *member = part->member;
    bool is_large = member->length >= SHORTEST_KERNEL_COPY;
    if (!is_large) {
        part->output_size = part->length;
    } else if (part->starts_stretch) {
        part->copy_source = member->source;
        part->copy_start = member->start;
        part->copy_size = member->length;
    }
    if (is_large && !member->is_suspect)
        return true;
    unsigned char *bytes = is_large ? bench->input : output;
    if (!read_part(bench, part, bytes, error))
        return false;
    if (member->is_suspect)
        part->crc = libdeflate_crc32(0, bytes, part->length);
    return true;
}

static bool run_part(Part *part, unsigned char *output, Workbench *bench, PartHasher hasher, Error *error) {
    const Member *member = part->member;
    const Stretch *stretch = part->stretch;
    part->output = output;
    if (member->raw)
        return run_raw_part(part, output, bench, error);
    if (!read_part(bench, part, bench->input, error))
        return false;
    part->crc = libdeflate_crc32(0, bench->input, part->length);
    if (member->needs_digest && !hasher.hash(hasher.context, part, bench->input, error))
        return false;
    if (stretch && part->starts_stretch) {
        output = mempcpy(output, stretch->seam, stretch->seam_size);
        part->output_size = stretch->seam_size;
        part->copy_source = member->original;
        part->copy_start = stretch->copy_start;
        part->copy_size = stretch->copy_size;
    }
    if (stretch && stretch->is_copied)
        return true;
    size_t size;
    if (!chunk_deflate(&bench->deflater, bench->input, part->length, part->is_last, output, &size, error))
        return false;
    part->output_size += size;
    part->output_crc = libdeflate_crc32(0, part->output, part->output_size);
    return true;
}

bool job_run(Job *job, Workbench *bench, PartHasher hasher, Error *error) {
    if (!bench->input)
        bench->input = malloc(CHUNK_SIZE);
    if (!job->output)
        job->output = malloc(chunk_bound(CHUNK_SIZE) + JOB_MAX_PARTS * (LONGEST_SEAM + chunk_bound(0)));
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
