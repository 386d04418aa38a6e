// Walking the notes of a section or segment.
#include "elf/notes.h"

#include <string.h>

enum { MAX_NOTES_SIZE = 1 << 16, NOTE_GNU_PROPERTY = 5, NOTE_GO_BUILD_ID = 4, NOTE_ANDROID_IDENT = 1 };
static const uint32_t PROPERTY_X86_ISA_NEEDED = 0xc0008002;

typedef struct {
    const char *owner; // "" unless it is a proper string
    uint64_t type;
    const char *data;
    uint64_t size;
} Note;

typedef void (*NoteVisitor)(const ElfFile *file, const Note *note, void *context);

// A malformed note ends the walk: loaders ignore those too.
static void walk(const ElfFile *file, const Buffer *bytes, uint64_t alignment, NoteVisitor visit,
                 void *context) {
    for (uint64_t at = 0; at + sizeof(GElf_Nhdr) <= bytes->size;) {
        const char *header = bytes->data + at;
        const char *owner = header + sizeof(GElf_Nhdr);
        uint64_t owner_size = ELF_FIELD(file->format, header, GElf_Nhdr, n_namesz);
        uint64_t size = ELF_FIELD(file->format, header, GElf_Nhdr, n_descsz);
        uint64_t data = elf_align(at + sizeof(GElf_Nhdr) + owner_size, alignment);
        if (!elf_within(data, size, 0, bytes->size))
            return;
        Note note = {
            .owner = owner_size > 0 && owner[owner_size - 1] == '\0' ? owner : "",
            .type = ELF_FIELD(file->format, header, GElf_Nhdr, n_type),
            .data = bytes->data + data,
            .size = size,
        };
        visit(file, &note, context);
        at = elf_align(data + size, alignment);
    }
}

static bool visit_notes(const ElfFile *file, uint64_t offset, uint64_t size, uint64_t alignment,
                        NoteVisitor visit, void *context, Error *error) {
    Buffer bytes = {0};
    bool ok =
        size == 0 || elf_load_bytes(file, offset, elf_min(size, MAX_NOTES_SIZE), &bytes, "a note", error);
    if (ok)
        walk(file, &bytes, alignment == 8 ? 8 : 4, visit, context);
    buffer_free(&bytes);
    return ok;
}

static int isa_level(const ElfFile *file, const Note *note) {
    for (uint64_t at = 0; at + 12 <= note->size;) {
        uint64_t type = elf_get(file->format, note->data + at, 4);
        uint64_t size = elf_get(file->format, note->data + at + 4, 4);
        uint64_t levels = elf_get(file->format, note->data + at + 8, 4);
        if (type == PROPERTY_X86_ISA_NEEDED && size == 4)
            return levels & 8 ? 4 : levels & 4 ? 3 : levels & 2 ? 2 : 1;
        at = elf_align(at + 8 + size, file->format.is_64 ? 8 : 4);
    }
    return 1;
}

static void record_note(const ElfFile *file, const Note *note, void *context) {
    ElfNotes *notes = context;
    if (strcmp(note->owner, "Android") == 0 && note->type == NOTE_ANDROID_IDENT)
        notes->is_android = true;
    if (strcmp(note->owner, "GNU") != 0)
        return;
    if (note->type == NT_GNU_BUILD_ID && note->size <= sizeof notes->build_id) {
        notes->build_id_size = (size_t)note->size;
        memcpy(notes->build_id, note->data, notes->build_id_size);
    } else if (note->type == NOTE_GNU_PROPERTY && file->header.e_machine == EM_X86_64) {
        int level = isa_level(file, note);
        notes->isa_level = level > notes->isa_level ? level : notes->isa_level;
    }
}

// Sections come first because Go's linker, and detached debug data, have notes that no segment lists.
bool elf_read_notes(const ElfFile *file, ElfNotes *notes, Error *error) {
    *notes = (ElfNotes){.isa_level = 1};
    for (size_t i = 0; i < file->section_count; i++) {
        const GElf_Shdr *section = &file->sections[i];
        if (section->sh_type == SHT_NOTE && elf_section_is_loaded(section) &&
            !visit_notes(file, section->sh_offset, section->sh_size, section->sh_addralign, record_note,
                         notes, error))
            return false;
    }
    for (size_t i = 0; file->section_count == 0 && i < file->segment_count; i++) {
        const GElf_Phdr *segment = &file->segments[i];
        if (segment->p_type == PT_NOTE && !visit_notes(file, segment->p_offset, segment->p_filesz,
                                                       segment->p_align, record_note, notes, error))
            return false;
    }
    return true;
}

typedef struct {
    size_t toolchain;
    size_t other;
} Tally;

static void tally_note(const ElfFile *file, const Note *note, void *context) {
    (void)file;
    Tally *tally = context;
    bool is_toolchain = strcmp(note->owner, "GNU") == 0 || strcmp(note->owner, "FDO") == 0 ||
                        (strcmp(note->owner, "Go") == 0 && note->type == NOTE_GO_BUILD_ID) ||
                        (strcmp(note->owner, "Android") == 0 && note->type == NOTE_ANDROID_IDENT);
    *(is_toolchain ? &tally->toolchain : &tally->other) += 1;
}

bool elf_has_only_toolchain_notes(const ElfFile *file, const GElf_Shdr *section, bool *result, Error *error) {
    Tally tally = {0};
    if (!visit_notes(file, section->sh_offset, section->sh_size, section->sh_addralign, tally_note, &tally,
                     error))
        return false;
    *result = tally.toolchain > 0 && tally.other == 0 && section->sh_size <= MAX_NOTES_SIZE;
    return true;
}
