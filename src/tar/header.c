// Fills a ustar block, and puts what that cannot hold in an extended header before it.
#include "tar/header.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

enum { TEXT_SIZE = 100 };
enum { TYPE_FILE = '0', TYPE_SYMLINK = '2', TYPE_EXTENDED = 'x' };

// Eleven octal digits: a size below 8 GiB, or a date up to the year 2242.
#define LARGEST_NUMBER INT64_C(077777777777)

typedef struct {
    char name[TEXT_SIZE], mode[8], user[8], group[8], size[12], date[12], checksum[8], type;
    char link[TEXT_SIZE], magic[6], version[2], unused[247];
} Block;

_Static_assert(sizeof(Block) == TAR_BLOCK, "a header is one block");

size_t tar_padding(uint64_t size) {
    return (size_t)(-size % TAR_BLOCK);
}

// The last byte of the field stays NUL.
static void set_octal(char *field, size_t size, uint64_t value) {
    for (size_t i = size - 1; i > 0; i--, value /= 8)
        field[i - 1] = (char)('0' + value % 8);
}

static bool is_ascii(char byte) {
    return (unsigned char)byte < 128;
}

// A text that does not fit is in the extended header, and the field gets a stand-in.
static void set_text(char *field, const char *text) {
    for (size_t i = 0; i < TEXT_SIZE && text[i]; i++)
        field[i] = (char)(is_ascii(text[i]) ? text[i] : '_');
}

static bool fits(const char *text) {
    size_t length = 0;
    while (text[length] && is_ascii(text[length]))
        length++;
    return !text[length] && length <= TEXT_SIZE;
}

static uint64_t mode_of(const TarHeader *header) {
    if (header->link)
        return 0777;
    return header->executable ? 0755 : 0644;
}

static void append_block(Buffer *blocks, const TarHeader *header, char type) {
    Block block = {.type = type, .magic = "ustar", .version = {'0', '0'}};
    set_text(block.name, header->name);
    set_text(block.link, header->link ? header->link : "");
    set_octal(block.mode, sizeof block.mode, mode_of(header));
    set_octal(block.user, sizeof block.user, 0);
    set_octal(block.group, sizeof block.group, 0);
    set_octal(block.size, sizeof block.size, header->size <= LARGEST_NUMBER ? header->size : 0);
    set_octal(block.date, sizeof block.date, (uint64_t)MIN(MAX(header->date, 0), LARGEST_NUMBER));
    // The checksum counts its own field as spaces.
    uint64_t sum = ' ' * sizeof block.checksum;
    for (size_t i = 0; i < sizeof block; i++)
        sum += ((const unsigned char *)&block)[i];
    set_octal(block.checksum, sizeof block.checksum - 1, sum);
    block.checksum[sizeof block.checksum - 1] = ' ';
    buffer_append(blocks, &block, sizeof block);
}

// "LENGTH KEY=VALUE\n", where LENGTH counts its own digits too.
static void append_record(Buffer *records, const char *key, const char *value) {
    char start[48];
    size_t rest = strlen(value) + 1, length = 0, previous;
    do {
        previous = length;
        length = (size_t)snprintf(start, sizeof start, "%zu %s=", previous, key) + rest;
    } while (length != previous);
    buffer_append_text(records, start);
    buffer_append_text(records, value);
    buffer_append_text(records, "\n");
}

static void append_extended(Buffer *blocks, const TarHeader *header) {
    Buffer records = {0};
    if (!fits(header->name))
        append_record(&records, "path", header->name);
    if (header->link && !fits(header->link))
        append_record(&records, "linkpath", header->link);
    if (header->size > LARGEST_NUMBER) {
        char digits[24];
        snprintf(digits, sizeof digits, "%" PRIu64, header->size);
        append_record(&records, "size", digits);
    }
    if (records.size > 0) {
        TarHeader own = {.name = "PaxHeader", .size = records.size, .date = header->date};
        append_block(blocks, &own, TYPE_EXTENDED);
        buffer_append(blocks, records.data, records.size);
        buffer_extend(blocks, tar_padding(records.size));
    }
    blocks->failed |= records.failed;
    buffer_free(&records);
}

void tar_header_append(Buffer *blocks, const TarHeader *header) {
    append_extended(blocks, header);
    append_block(blocks, header, header->link ? TYPE_SYMLINK : TYPE_FILE);
}
