// Lists an archive with libzip, and finds where each member's data starts.
#include "zip/directory.h"

#include "zip/input.h"
#include "zip/name.h"
#include "zip/utc.h"

#include <endian.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

static bool open_archive(zip_t **archive, Input *input, Error *error) {
    zip_error_t cause;
    zip_error_init(&cause);
    zip_source_t *source = zip_source_function_create(input_command, input, &cause);
    *archive = source ? zip_open_from_source(source, ZIP_RDONLY, &cause) : NULL;
    if (!*archive) {
        if (lacks_end(&cause))
            error_format(error, "%s is not a zip archive, or its end is missing", input->path);
        else
            error_format(error, "cannot read %s: %s", input->path, zip_error_strerror(&cause));
        zip_source_free(source);
    }
    zip_error_fini(&cause);
    return *archive != NULL;
}

// libzip has no call that tells where the data is. Have it read the first byte, and see where that was.
static bool locate_data(zip_t *archive, const Input *input, size_t index, Entry *entry, Error *error) {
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
    bool found = zip_fread(file, &first, 1) == 1;
    entry->offset = input->position - 1;
    zip_fclose(file);
    return found || fail(error, "its data is missing");
}

// libzip reads a control character as CP437's picture for it, and installers read it as it is.
static const char *name_of(zip_t *archive, size_t index, const char *decoded) {
    const char *raw = zip_get_name(archive, index, ZIP_FL_ENC_RAW);
    return raw && name_has_control(raw, strlen(raw)) ? raw : decoded;
}

static bool read_entry(Directory *directory, zip_t *archive, const Input *input, size_t index, Error *error) {
    zip_stat_t facts;
    zip_uint8_t system;
    zip_uint32_t attributes;
    if (zip_stat_index(archive, index, 0, &facts) < 0 ||
        zip_file_get_external_attributes(archive, index, 0, &system, &attributes) < 0)
        return fail(error, "%s", zip_strerror(archive));
    Entry *entry = &directory->entries[index];
    *entry = (Entry){
        .name = name_of(archive, index, facts.name),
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
    if (!locate_data(archive, input, index, entry, error)) {
        bool lacks_memory = zip_error_code_zip(zip_get_error(archive)) == ZIP_ER_MEMORY;
        return lacks_memory ? fail_memory(error) : fail_within(error, "%s is damaged", entry->name);
    }
    uint64_t end = directory->stamp.size;
    if (entry->offset > end || entry->compressed_size > end - entry->offset)
        return fail(error, "%s is damaged: its data runs past the end of the archive", entry->name);
    return true;
}

// libzip needs several times as much memory for an entry, which can then be given back.
static bool keep_names(Directory *directory, Error *error) {
    for (size_t i = 0; i < directory->count; i++)
        buffer_append(&directory->names, directory->entries[i].name, strlen(directory->entries[i].name) + 1);
    if (directory->names.failed)
        return fail_memory(error);
    const char *name = directory->names.data;
    for (size_t i = 0; i < directory->count; i++, name += strlen(name) + 1)
        directory->entries[i].name = name;
    return true;
}

static bool read_entries(Directory *directory, zip_t *archive, const Input *input, uint64_t max_entries,
                         Error *error) {
    uint64_t count = (uint64_t)zip_get_num_entries(archive, 0);
    if (!check_count(count, max_entries, input->path, error))
        return false;
    directory->entries = calloc(count + 1, sizeof(Entry));
    if (!directory->entries)
        return fail_memory(error);
    for (directory->count = 0; directory->count < count; directory->count++)
        if (!read_entry(directory, archive, input, directory->count, error))
            return fail_within(error, "%s", input->path);
    return keep_names(directory, error);
}

static bool read_open_file(Directory *directory, int fd, const char *path, uint64_t max_entries,
                           Error *error) {
    Error read_error;
    Input input = {.fd = fd, .path = path, .size = directory->stamp.size, .error = &read_error};
    SavedZone zone;
    if (!utc_enter(&zone, error))
        return false;
    zip_t *archive;
    bool ok =
        open_archive(&archive, &input, error) && read_entries(directory, archive, &input, max_entries, error);
    if (archive)
        zip_discard(archive);
    utc_leave(&zone);
    if (input.failed)
        *error = read_error;
    return ok && !input.failed;
}

bool directory_read(Directory *directory, const char *path, uint64_t max_entries, Error *error) {
    int fd;
    struct stat status;
    if (!file_open(path, &fd, &status, error))
        return false;
    directory->stamp = file_stamp(&status);
    bool ok = (directory->stamp.size > 0 || fail(error, "%s is empty, not a zip archive", path)) &&
              check_announced_count(fd, path, directory->stamp.size, max_entries, error) &&
              read_open_file(directory, fd, path, max_entries, error);
    close(fd);
    return ok;
}

void directory_free(Directory *directory) {
    buffer_free(&directory->names);
    free(directory->entries);
    *directory = (Directory){0};
}
