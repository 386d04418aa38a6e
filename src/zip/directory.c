// Lists an archive with libzip, and finds where each member's data starts.
#include "zip/directory.h"

#include "zip/utc.h"

#include <endian.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zip.h>

// The zip64 end record, its locator and the plain end record, with which a large archive ends.
enum { ZIP64_TAIL_SIZE = 56 + 20 + 22, ZIP64_COUNT_OFFSET = 32 };

// Deflating nothing takes 2 bytes, and a writer that flushes adds 5 each time.
enum { LONGEST_EMPTY_STREAM = 32 };

static bool check_count(uint64_t count, uint64_t max_entries, const char *path, Error *error) {
    if (count > max_entries)
        return fail(error, "%s has %" PRIu64 " members; the limit is %" PRIu64, path, count, max_entries);
    return true;
}

// libzip allocates for every entry before it tells how many there are, so look at the count first.
static bool check_announced_count(int fd, const char *path, uint64_t size, uint64_t max_entries,
                                  Error *error) {
    char tail[ZIP64_TAIL_SIZE];
    if (size < sizeof tail)
        return true;
    if (!file_read_at(fd, path, size - sizeof tail, tail, sizeof tail, error))
        return false;
    uint64_t count;
    memcpy(&count, tail + ZIP64_COUNT_OFFSET, sizeof count);
    return memcmp(tail, "PK\6\6", 4) != 0 || check_count(le64toh(count), max_entries, path, error);
}

static bool lacks_end(const zip_error_t *cause) {
#ifdef ZIP_ER_TRUNCATED_ZIP // only newer versions have it
    if (zip_error_code_zip(cause) == ZIP_ER_TRUNCATED_ZIP)
        return true;
#endif
    return zip_error_code_zip(cause) == ZIP_ER_NOZIP;
}

// Takes over `stream`, also when it fails.
static bool open_stream(Directory *directory, FILE *stream, const char *path, Error *error) {
    zip_error_t cause;
    zip_error_init(&cause);
    zip_source_t *source = zip_source_filep_create(stream, 0, -1, &cause);
    if (source)
        directory->owner = zip_open_from_source(source, ZIP_RDONLY, &cause);
    else
        (void)fclose(stream);
    if (!directory->owner) {
        if (lacks_end(&cause))
            error_format(error, "%s is not a zip archive, or its end is missing", path);
        else
            error_format(error, "cannot read %s: %s", path, zip_error_strerror(&cause));
        zip_source_free(source);
    }
    zip_error_fini(&cause);
    return directory->owner != NULL;
}

// libzip has no call that tells where the data is. Have it read the first byte, and see where that was.
static bool locate_data(zip_t *archive, FILE *stream, size_t index, Entry *entry, Error *error) {
    // Newer versions do not read the data of an empty member, which says nothing but "end". So it is dropped.
    if (entry->size == 0 && entry->deflated && entry->compressed_size > 0) {
        if (entry->compressed_size > LONGEST_EMPTY_STREAM)
            return fail(error, "it is larger than its stated size of 0");
        entry->deflated = false;
        entry->compressed_size = 0;
    }
    if (entry->compressed_size == 0)
        return true;
    zip_file_t *file = zip_fopen_index(archive, index, ZIP_FL_COMPRESSED);
    if (!file)
        return fail(error, "%s", zip_strerror(archive));
    char first;
    off_t after = zip_fread(file, &first, 1) == 1 ? ftello(stream) : -1;
    zip_fclose(file);
    if (after < 1)
        return fail(error, "its data is missing");
    entry->offset = (uint64_t)after - 1;
    return true;
}

static bool read_entry(Directory *directory, FILE *stream, size_t index, Error *error) {
    zip_stat_t facts;
    zip_uint8_t system;
    zip_uint32_t attributes;
    if (zip_stat_index(directory->owner, index, 0, &facts) < 0 ||
        zip_file_get_external_attributes(directory->owner, index, 0, &system, &attributes) < 0)
        return fail(error, "%s", zip_strerror(directory->owner));
    Entry *entry = &directory->entries[index];
    *entry = (Entry){
        .name = facts.name,
        .compressed_size = facts.comp_size,
        .size = facts.size,
        .crc = facts.crc,
        .mode = attributes >> 16, // whatever the system: installers do not ask either
        .deflated = facts.comp_method == ZIP_CM_DEFLATE,
    };
    if (facts.encryption_method != ZIP_EM_NONE)
        return fail(error, "%s is encrypted", entry->name);
    if (!entry->deflated && facts.comp_method != ZIP_CM_STORE)
        return fail(error, "%s uses compression method %d; only store and deflate are allowed", entry->name,
                    facts.comp_method);
    if (!locate_data(directory->owner, stream, index, entry, error)) {
        bool lacks_memory = zip_error_code_zip(zip_get_error(directory->owner)) == ZIP_ER_MEMORY;
        return lacks_memory ? fail_memory(error) : fail_within(error, "%s is damaged", entry->name);
    }
    uint64_t end = directory->stamp.size;
    if (entry->offset > end || entry->compressed_size > end - entry->offset)
        return fail(error, "%s is damaged: its data runs past the end of the archive", entry->name);
    return true;
}

static bool read_entries(Directory *directory, FILE *stream, const char *path, uint64_t max_entries,
                         Error *error) {
    uint64_t count = (uint64_t)zip_get_num_entries(directory->owner, 0);
    if (!check_count(count, max_entries, path, error))
        return false;
    directory->entries = calloc(count + 1, sizeof(Entry));
    if (!directory->entries)
        return fail_memory(error);
    for (; directory->count < count; directory->count++)
        if (!read_entry(directory, stream, directory->count, error))
            return fail_within(error, "%s", path);
    return true;
}

static bool open_file(Directory *directory, const char *path, uint64_t max_entries, FILE **stream,
                      Error *error) {
    int fd;
    struct stat status;
    if (!file_open(path, &fd, &status, error))
        return false;
    directory->stamp = file_stamp(&status);
    bool ok = directory->stamp.size > 0 || fail(error, "%s is empty, not a zip archive", path);
    ok = ok && check_announced_count(fd, path, directory->stamp.size, max_entries, error);
    ok = ok && ((*stream = fdopen(fd, "rb")) != NULL || fail_errno(error, "cannot read %s", path));
    if (!ok)
        close(fd);
    return ok;
}

bool directory_read(Directory *directory, const char *path, uint64_t max_entries, Error *error) {
    SavedZone zone;
    if (!utc_enter(&zone, error))
        return false;
    FILE *stream = NULL;
    bool ok = open_file(directory, path, max_entries, &stream, error) &&
              open_stream(directory, stream, path, error) &&
              read_entries(directory, stream, path, max_entries, error);
    utc_leave(&zone);
    return ok;
}

void directory_free(Directory *directory) {
    if (directory->owner)
        zip_discard(directory->owner);
    free(directory->entries);
    *directory = (Directory){0};
}
