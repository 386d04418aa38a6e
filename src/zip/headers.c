// Lays out the records of sections 4.3 and 4.5.3 of PKWARE's APPNOTE.
#include "zip/headers.h"

#include <endian.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

static const int64_t FIRST_DATE = 315532800; // 1980-01-01
static const int64_t LAST_DATE = 4354819198; // 2107-12-31

// Deflate can make data a little larger.
static const uint64_t LARGEST_SMALL_MEMBER = UINT32_MAX - (8 << 20);

enum { VERSION_DEFLATE = 20, VERSION_ZIP64 = 45, MADE_ON_UNIX = 3 << 8 | 63 };
enum { METHOD_DEFLATE = 8, FLAG_UTF_8 = 1 << 11, EXTRA_ZIP64 = 1, ZIP64_END_REST = 44 };

static void put(Buffer *bytes, size_t width, uint64_t value) {
    uint64_t little = htole64(value);
    buffer_append(bytes, &little, width);
}

// The values that did not fit their fields, in the order of those fields.
typedef struct {
    uint64_t values[3];
    size_t count;
} Overflow;

// What goes into a field of four bytes.
static uint64_t narrow(Overflow *overflow, uint64_t value, bool is_wide) {
    if (!is_wide && value < UINT32_MAX)
        return value;
    overflow->values[overflow->count++] = value;
    return UINT32_MAX;
}

static size_t extra_size(const Overflow *overflow) {
    return overflow->count > 0 ? 4 + 8 * overflow->count : 0;
}

static void put_name_and_extra(Buffer *bytes, const char *name, const Overflow *overflow) {
    buffer_append_text(bytes, name);
    if (overflow->count == 0)
        return;
    put(bytes, 2, EXTRA_ZIP64);
    put(bytes, 2, 8 * overflow->count);
    for (size_t i = 0; i < overflow->count; i++)
        put(bytes, 8, overflow->values[i]);
}

static bool is_ascii(const char *name) {
    for (; *name; name++)
        if ((unsigned char)*name > '~')
            return false;
    return true;
}

// The fields that a member's two headers share.
static void put_description(Buffer *bytes, const Member *member, uint32_t date, bool needs_zip64) {
    put(bytes, 2, needs_zip64 ? VERSION_ZIP64 : VERSION_DEFLATE);
    put(bytes, 2, is_ascii(member->name) ? 0 : FLAG_UTF_8);
    put(bytes, 2, METHOD_DEFLATE);
    put(bytes, 4, date);
    put(bytes, 4, member->crc);
}

uint32_t headers_date(int64_t seconds) {
    time_t clamped = (time_t)MIN(MAX(seconds, FIRST_DATE), LAST_DATE);
    struct tm parts;
    gmtime_r(&clamped, &parts);
    uint32_t day = (uint32_t)((parts.tm_year - 80) << 9 | (parts.tm_mon + 1) << 5 | parts.tm_mday);
    return day << 16 | (uint32_t)(parts.tm_hour << 11 | parts.tm_min << 5 | parts.tm_sec / 2);
}

bool headers_is_large(const Member *member) {
    return member->size > LARGEST_SMALL_MEMBER || member->length >= UINT32_MAX;
}

void headers_add_local(Buffer *bytes, const Member *member, uint32_t date) {
    Overflow overflow = {0};
    bool is_large = headers_is_large(member);
    uint64_t size = narrow(&overflow, member->size, is_large);
    uint64_t compressed_size = narrow(&overflow, member->compressed_size, is_large);
    buffer_append_text(bytes, "PK\3\4");
    put_description(bytes, member, date, is_large);
    put(bytes, 4, compressed_size);
    put(bytes, 4, size);
    put(bytes, 2, strlen(member->name));
    put(bytes, 2, extra_size(&overflow));
    put_name_and_extra(bytes, member->name, &overflow);
}

void headers_add_central(Catalogue *catalogue, const Member *member, uint64_t start) {
    Buffer *bytes = &catalogue->bytes.newest;
    Overflow overflow = {0};
    uint64_t size = narrow(&overflow, member->size, false);
    uint64_t compressed_size = narrow(&overflow, member->compressed_size, false);
    uint64_t offset = narrow(&overflow, start, false);
    uint64_t mode = S_IFREG | (member->executable ? 0755 : 0644);
    buffer_append_text(bytes, "PK\1\2");
    put(bytes, 2, MADE_ON_UNIX);
    put_description(bytes, member, catalogue->date, overflow.count > 0 || headers_is_large(member));
    put(bytes, 4, compressed_size);
    put(bytes, 4, size);
    put(bytes, 2, strlen(member->name));
    put(bytes, 2, extra_size(&overflow));
    put(bytes, 6, 0); // no comment, the first disk, and no claim to be text
    put(bytes, 4, mode << 16);
    put(bytes, 4, offset);
    put_name_and_extra(bytes, member->name, &overflow);
    spill_settle(&catalogue->bytes);
    catalogue->count++;
    catalogue->has_zip64 |= overflow.count > 0;
}

static void put_zip64_end(Buffer *bytes, uint64_t count, uint64_t size, uint64_t start) {
    buffer_append_text(bytes, "PK\6\6");
    put(bytes, 8, ZIP64_END_REST);
    put(bytes, 2, VERSION_ZIP64); // made by
    put(bytes, 2, VERSION_ZIP64); // needed
    put(bytes, 8, 0);             // this disk, and the directory's
    put(bytes, 8, count);         // on this disk
    put(bytes, 8, count);
    put(bytes, 8, size);
    put(bytes, 8, start);

    buffer_append_text(bytes, "PK\6\7");
    put(bytes, 4, 0); // the disk of the record above
    put(bytes, 8, start + size);
    put(bytes, 4, 1); // disks
}

void headers_add_end(Catalogue *catalogue, uint64_t start) {
    Buffer *bytes = &catalogue->bytes.newest;
    uint64_t count = catalogue->count, size = spill_size(&catalogue->bytes);
    if (catalogue->has_zip64 || count > UINT16_MAX || MAX(size, start) >= UINT32_MAX)
        put_zip64_end(bytes, count, size, start);
    buffer_append_text(bytes, "PK\5\6");
    put(bytes, 4, 0);                      // this disk, and the directory's
    put(bytes, 2, MIN(count, UINT16_MAX)); // on this disk
    put(bytes, 2, MIN(count, UINT16_MAX));
    put(bytes, 4, MIN(size, UINT32_MAX));
    put(bytes, 4, MIN(start, UINT32_MAX));
    put(bytes, 2, 0); // no comment
}
