#include "job/stamp.h"

#include <inttypes.h>
#include <libdeflate.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "base/hasher.h"
#include "base/text.h"
#include "job/origin.h"

#define MARK "trowel-stamp "
#define PNG_TEXT_START "tEXtTrowel"
#define GLB_TEXT_START ",\"extras\":{\"trowel\":\""
#define GLB_TEXT_END "\"}"

enum {
    PNG_SIGNATURE_SIZE = 8,
    PNG_HEADER_END = 33,
    PNG_CRC_SIZE = 4,
    GLB_SIZE_AT = 8,
    GLB_JSON_SIZE_AT = 12,
    GLB_JSON_AT = 20,
    MAX_STAMP_SIZE = 200,
    MAX_STAMP_OFFSET = 4096, // in the JSON, which begins with its "asset"
};

uint64_t trw_hash_palette_file(trw_task *task, const trw_node *any)
{
    const trw_node *palette = trw_palette_file(any);
    return palette ? trw_hash_game_file(task, trw_game_file_of(palette)) : 0;
}

// ---- Writing ----

static const char *stamp_text(trw_task *task, const trw_node *asset, const trw_source *rest)
{
    const trowel_options *options = task->options;
    bool is_model = trw_node_kind(asset) == TROWEL_MODEL;
    trw_buffer text = {.task = task};
    trw_put_format(&text, MARK "%s%s%s%s", options->opaque ? "opaque " : "",
                   is_model && options->all_lods ? "all-lods " : "",
                   is_model && options->join_chunks ? "join-chunks " : "",
                   is_model && options->plain_skins ? "plain-skins " : "");
    trw_put_text(&text, !is_model && options->frames ? "frames " : "");
    if (options->as)
        trw_put_format(&text, "as=%s ", options->as);
    if (trw_palette_file(asset))
        trw_put_format(&text, "palette=%016" PRIx64 " ", trw_hash_palette_file(task, asset));
    trw_put_format(&text, "hash=%016" PRIx64, trw_hash_source(task, rest));
    return trw_buffer_text(&text);
}

static void put_png_stamp(trw_buffer *head, const char *text)
{
    head->big_endian = true;
    size_t size = sizeof PNG_TEXT_START + strlen(text);
    trw_put_u32(head, (uint32_t)(size - strlen("tEXt")));
    trw_put(head, PNG_TEXT_START, sizeof PNG_TEXT_START);
    trw_put_text(head, text);
    if (trw_ok(head->task))
        trw_put_u32(head, libdeflate_crc32(0, head->data + head->size - size, size));
}

static void put_glb_stamp(trw_buffer *head, const char *text, const uint8_t *glb)
{
    size_t size = strlen(GLB_TEXT_START GLB_TEXT_END) + strlen(text);
    uint32_t padded = (uint32_t)trw_align_up(size, 4);
    trw_put_fill(head, ' ', padded - size);
    trw_put_format(head, GLB_TEXT_START "%s" GLB_TEXT_END, text);
    trw_patch_u32(head, GLB_SIZE_AT, trw_le32(glb + GLB_SIZE_AT) + padded);
    trw_patch_u32(head, GLB_JSON_SIZE_AT, trw_le32(glb + GLB_JSON_SIZE_AT) + padded);
}

// Before the brace that closes the "asset".
static size_t place_in_glb(trw_bytes start)
{
    size_t at = GLB_JSON_AT;
    while (at < start.size && start.data[at] != '}')
        at++;
    return at;
}

const trw_source *trw_add_stamp(trw_task *task, const trw_node *asset, const trw_source *file)
{
    trw_bytes start = {.size = file ? (size_t)TRW_MIN(file->size, MAX_STAMP_OFFSET) : 0};
    start.data = file ? trw_source_load(task, file, 0, start.size) : NULL;
    if (!start.data)
        return NULL;
    bool is_png = trw_node_kind(asset) == TROWEL_PICTURE;
    size_t at = is_png ? PNG_HEADER_END : place_in_glb(start);
    const trw_source *rest = trw_slice(task, file, at, file->size - at);
    if (!rest)
        return NULL;
    const char *text = stamp_text(task, asset, rest);
    trw_buffer head = {.task = task};
    trw_put(&head, start.data, at);
    if (is_png)
        put_png_stamp(&head, text);
    else
        put_glb_stamp(&head, text, start.data);
    trw_range parts[] = {{trw_memory_source(task, trw_buffer_bytes(&head)), 0, head.size},
                         {rest, 0, rest->size}};
    return trw_ok(task) ? trw_join(task, parts, TRW_COUNT(parts)) : NULL;
}

// ---- Reading ----

// Each gives the stamp's text or NULL, and where what follows it begins.

static const char *find_in_png(trw_task *task, const trw_source *png, uint64_t *rest)
{
    enum { CHUNK_HEAD_SIZE = 8 };
    uint8_t head[4 + sizeof PNG_TEXT_START];
    for (uint64_t at = PNG_SIGNATURE_SIZE; trw_fits(at, sizeof head, png->size); at = *rest) {
        if (!trw_source_read(task, png, at, head, sizeof head))
            break;
        *rest = at + CHUNK_HEAD_SIZE + trw_be32(head) + PNG_CRC_SIZE;
        uint64_t size = *rest - PNG_CRC_SIZE - (at + sizeof head);
        if (memcmp(head + 4, PNG_TEXT_START, sizeof PNG_TEXT_START) == 0 &&
            size <= MAX_STAMP_SIZE && *rest <= png->size) {
            const uint8_t *text = trw_source_load(task, png, at + sizeof head, size);
            return text ? trw_copy_text(task, (const char *)text, (size_t)size) : NULL;
        }
    }
    return NULL;
}

static const char *find_in_json(trw_task *task, const trw_source *file, uint64_t start,
                                uint64_t *rest)
{
    size_t size = (size_t)TRW_MIN(file->size - start, MAX_STAMP_OFFSET);
    const uint8_t *bytes = trw_source_load(task, file, start, size);
    const char *json = bytes ? trw_copy_text(task, (const char *)bytes, size) : "";
    const char *text = strstr(json, MARK);
    if (!text)
        return NULL;
    size_t length = strcspn(text, "\"");
    *rest = TRW_MIN(start + (size_t)(text - json) + length + strlen(GLB_TEXT_END), file->size);
    return trw_copy_text(task, text, length);
}

static const char *value_of(const char *text, const char *key)
{
    const char *at = strstr(text, key);
    return at ? at + strlen(key) : "";
}

static trw_stamp parse(const char *text)
{
    trw_stamp stamp = {
        .is_there = true,
        .opaque = trw_is_listed("opaque", text),
        .all_lods = trw_is_listed("all-lods", text),
        .frames = trw_is_listed("frames", text),
        .join_chunks = trw_is_listed("join-chunks", text),
        .plain_skins = trw_is_listed("plain-skins", text),
        .palette = strtoull(value_of(text, " palette="), NULL, 16),
        .hash = strtoull(value_of(text, " hash="), NULL, 16),
    };
    const char *format = value_of(text, " as=");
    memcpy(stamp.as, format, TRW_MIN(strcspn(format, " "), sizeof stamp.as - 1));
    return stamp;
}

trw_stamp trw_read_stamp(trw_task *task, const trw_source *file)
{
    trw_stamp stamp = {0};
    uint8_t head[GLB_JSON_AT];
    if (file->size < sizeof head || !trw_source_read(task, file, 0, head, sizeof head))
        return stamp;
    trw_task scratch = trw_task_begin(task);
    uint64_t rest = 0;
    const char *text =
        memcmp(head, "\x89PNG", 4) == 0
            ? find_in_png(&scratch, file, &rest)
            : find_in_json(&scratch, file, memcmp(head, "glTF", 4) == 0 ? GLB_JSON_AT : 0, &rest);
    if (text && strncmp(text, MARK, strlen(MARK)) == 0) {
        stamp = parse(text);
        stamp.is_untouched = trw_hash_source(&scratch, trw_slice(&scratch, file, rest,
                                                                 file->size - rest)) == stamp.hash;
    }
    trw_task_join(task, &scratch);
    return stamp;
}
