#include "format/disc/iso_record_write.h"

#include "base/buffer.h"
#include "format/disc/iso_record.h"

enum {
    DATE_AT = 18,
    DATE_SIZE = 7,
    VOLUME_NUMBER_AT = 28,
    XA_FILE = 0x0D55, // in Form 1, for all to read
    XA_FOLDER = 0x8D55,
    POSIX_FILE = 0100444,
    POSIX_FOLDER = 040555,
};

// How the disc's own records are written.
typedef struct habits {
    const uint8_t *root; // its "." record
    size_t letter_size;
    bool has_versions; // ";1"
    bool has_lower_case;
    bool has_xa;
    bool has_rock_ridge;
} habits;

static bool has_mark(trw_bytes record, size_t at, const char *mark)
{
    return at + 2 <= record.size && memcmp(record.data + at, mark, 2) == 0;
}

static habits find_habits(const trw_iso_tree *tree)
{
    enum { EXTRA_AT = TRW_ISO_RECORD_NAME_AT + 1 };
    trw_bytes root = tree->files.folders.items->own_record;
    habits found = {root.data, tree->letter_size, .has_lower_case = tree->letter_size > 1,
                    .has_xa = has_mark(root, EXTRA_AT + 6, "XA")};
    found.has_rock_ridge =
        has_mark(root, EXTRA_AT + (found.has_xa ? TRW_ISO_XA_FIELD_SIZE : 0), "SP");
    bool has_files = false;
    for (size_t i = 0; i < tree->files.records.count; i++) {
        const trw_indexed_record *record = &tree->files.records.items[i];
        if (record->new_name)
            continue;
        trw_bytes name = trw_iso_stored_name(record->stored);
        has_files |= !record->folder;
        for (size_t k = 0; k < name.size; k++) {
            found.has_versions |= name.data[k] == ';';
            found.has_lower_case |= name.data[k] >= 'a' && name.data[k] <= 'z';
        }
    }
    found.has_versions |= !has_files;
    return found;
}

static void put_both(trw_buffer *out, uint32_t value)
{
    uint8_t *field = trw_put_space(out, 8);
    if (field)
        trw_iso_set_both(field, value);
}

// Linux and macOS take a file's name and mode from this.
static void put_rock_ridge(trw_buffer *out, const char *name, bool is_folder)
{
    trw_put(out, "PX\x24\1", 4);
    put_both(out, is_folder ? POSIX_FOLDER : POSIX_FILE);
    put_both(out, is_folder ? 2 : 1); // links
    trw_put_fill(out, 0, 16);         // the owner and the group
    if (name) {
        trw_put(out, (uint8_t[]){'N', 'M', (uint8_t)(5 + strlen(name)), 1, 0}, 5);
        trw_put_text(out, name);
    }
}

// `name` is as the user wrote it, or NULL for "." and "..".
static trw_bytes make_record(trw_task *task, const habits *disc, trw_bytes stored_name,
                             const char *name, bool is_folder)
{
    trw_buffer out = {task, .big_endian = true};
    trw_put_fill(&out, 0, DATE_AT);
    trw_put(&out, disc->root + DATE_AT, DATE_SIZE);
    trw_put(&out, (uint8_t[]){is_folder ? TRW_ISO_IS_DIRECTORY : 0, 0, 0}, 3);
    trw_put(&out, disc->root + VOLUME_NUMBER_AT, 4);
    trw_put_u8(&out, (uint8_t)stored_name.size);
    trw_put(&out, stored_name.data, stored_name.size);
    trw_put_padding(&out, 2);
    if (disc->has_xa) {
        trw_put_u32(&out, 0);
        trw_put_u16(&out, is_folder ? XA_FOLDER : XA_FILE);
        trw_put(&out, "XA\0\0\0\0\0\0", 8);
    }
    if (disc->has_rock_ridge)
        put_rock_ridge(&out, name, is_folder);
    trw_put_padding(&out, 2);
    if (trw_ok(task))
        out.data[0] = (uint8_t)out.size;
    return trw_buffer_bytes(&out);
}

static trw_bytes spell(trw_task *task, const habits *disc, const char *name, bool is_folder)
{
    if (!is_folder && disc->has_versions)
        name = trw_format_text(task, "%s%s;1", name,
                               strchr(name, '.') || disc->letter_size > 1 ? "" : ".");
    trw_buffer out = {.task = task};
    for (; *name; name++) {
        bool is_raised = !disc->has_lower_case && *name >= 'a' && *name <= 'z';
        trw_put_fill(&out, 0, disc->letter_size - 1);
        trw_put_u8(&out, (uint8_t)(is_raised ? *name - 'a' + 'A' : *name));
    }
    return trw_buffer_bytes(&out);
}

// By name and then by extension, so the marks between them come before any letter.
static bool comes_before(trw_bytes a, trw_bytes b)
{
    for (size_t i = 0; i < a.size && i < b.size; i++) {
        int first = a.data[i] == ';' ? 0 : a.data[i] == '.' ? 1 : a.data[i];
        int second = b.data[i] == ';' ? 0 : b.data[i] == '.' ? 1 : b.data[i];
        if (first != second)
            return first < second;
    }
    return a.size < b.size;
}

// The old records keep their order, whatever it is.
static void sort_in_new_records(const trw_record_index *files, trw_indexed_folder *folder)
{
    const trw_indexed_record *all = files->records.items;
    size_t *order = folder->records.items;
    for (size_t i = 0; i < folder->records.count; i++) {
        size_t moving = order[i];
        size_t at = i;
        for (; all[moving].new_name && at > 0 &&
               comes_before(trw_iso_stored_name(all[moving].stored),
                            trw_iso_stored_name(all[order[at - 1]].stored));
             at--)
            order[at] = order[at - 1];
        order[at] = moving;
    }
}

bool trw_make_new_records(trw_task *task, trw_iso_tree *tree)
{
    trw_record_index *files = &tree->files;
    habits disc = find_habits(tree);
    for (size_t i = 0; i < files->records.count; i++) {
        trw_indexed_record *record = &files->records.items[i];
        if (record->new_name)
            record->stored =
                make_record(task, &disc, spell(task, &disc, record->new_name, record->folder),
                            record->new_name, record->folder);
    }
    for (size_t i = 0; i < files->folders.count && trw_ok(task); i++) {
        trw_indexed_folder *folder = &files->folders.items[i];
        if (folder->is_new) {
            folder->own_record =
                make_record(task, &disc, (trw_bytes){(uint8_t[]){0}, 1}, NULL, true);
            folder->parent_record =
                make_record(task, &disc, (trw_bytes){(uint8_t[]){1}, 1}, NULL, true);
        }
        if (folder->is_changed)
            sort_in_new_records(files, folder);
    }
    return trw_ok(task);
}
