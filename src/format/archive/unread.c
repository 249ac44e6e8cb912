// Compressed files and disc images that are only recognised, in order to say how to unpack them.

#include "base/text.h"
#include "tree/format.h"

typedef struct kind {
    size_t offset;
    const char *magic;
    size_t magic_size;
    const char *name;
    const char *tool;
    const char *command; // the file's name follows it; may be NULL
} kind;

#define MAGIC(offset, text) offset, text, sizeof(text) - 1

static const kind kinds[] = {
    {MAGIC(0, "\0PBP"), "a PBP package for the PSP",
     "PSXPackager or PSX2PSP, if it holds a PlayStation disc", NULL},
    {MAGIC(0, "DAX\0"), "a DAX disc image", "maxcso", "maxcso --decompress"},
    {MAGIC(0, "JISO"), "a JSO disc image", "UMDGen or JISO", NULL},
    {MAGIC(0, "IsZ!"), "an ISZ disc image", "UltraISO", NULL},
    {MAGIC(0, "DAA\0\0\0\0\0"), "a DAA disc image", "PowerISO or daa2iso", NULL},
    {MAGIC(0, "MEDIA DESCRIPTOR\2"), "an MDX or MDS 2 disc image", "DAEMON Tools", NULL},
    {MAGIC(0, "RVZ\1"), "an RVZ disc image", "Dolphin's Convert File", NULL},
    {MAGIC(0, "WIA\1"), "a WIA disc image", "Dolphin's Convert File", NULL},
    {MAGIC(0, "\x01\xC0\x0B\xB1"), "a GCZ disc image", "Dolphin's Convert File", NULL},
    {MAGIC(0, "WBFS\0"), "a WBFS disc image", "Dolphin's Convert File", NULL},
    {MAGIC(0, "\3757zXZ\0"), "an XZ file", "7-Zip or xz", "xz -dk"},
    {MAGIC(4, "1AY&SY"), "a bzip2 file", "7-Zip or bzip2", "bzip2 -dk"},
    {MAGIC(0, "\x28\xB5\x2F\xFD"), "a Zstandard file", "7-Zip or zstd", "zstd -d"},
    {MAGIC(0, "\x04\x22\x4D\x18"), "an LZ4 file", "lz4", "lz4 -d"},
    {MAGIC(0, "LZIP\1"), "an lzip file", "lzip", "lzip -dk"},
};

static const kind *kind_of(const trw_candidate *file)
{
    for (const kind *each = kinds; each < kinds + TRW_COUNT(kinds); each++) {
        if (trw_head_has(file, each->offset, each->magic, each->magic_size))
            return each;
    }
    return NULL;
}

static trw_confidence probe(trw_task *task, trw_candidate *file)
{
    (void)task;
    return kind_of(file) ? TRW_CERTAIN : TRW_NOT_MINE;
}

static bool refuse(trw_task *task, trw_file *file)
{
    uint64_t size = TRW_MIN(file->source->size, TRW_HEAD_SIZE);
    const kind *found =
        kind_of(&(trw_candidate){.head = trw_reader_load(task, file->source, 0, size, "start")});
    if (!found)
        return trw_fail(task, TROWEL_BROKEN, "it has the signature of no known archive");
    if (!found->command)
        return trw_fail(task, TROWEL_UNSUPPORTED, "this is %s; unpack it first, with %s",
                        found->name, found->tool);
    return trw_fail(task, TROWEL_UNSUPPORTED, "this is %s; unpack it first, with %s: %s %s",
                    found->name, found->tool, found->command, trw_shell_word(task, file->name));
}

const trw_format trw_format_unread_archive = {
    .name = "other-archive",
    .title = "PBP, DAX, XZ and their like, which another tool must unpack",
    .game = "any",
    .extensions = "pbp dax jso isz daa mdx rvz wia gcz wbfs xz bz2 zst lz4 lz",
    .evidence = TRW_EVIDENCE_OTHER_TOOLS,
    .caveat = "tested on DAX, XZ and bzip2; the other signatures come from notes",
    .role = TRW_NAMED_ONLY,
    .probe = probe,
    .open = refuse,
};
