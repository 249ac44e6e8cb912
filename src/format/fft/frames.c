#include "format/fft/frames.h"

#include "format/fft/bitmaps.h"
#include "format/fft/seq.h"
#include "format/fft/shp.h"
#include "format/fft/units.h"

enum { COLUMNS = 16, SP2_ROWS = 256, MAX_SP2_FILES = 4 };
enum { PAUSE = 30 }; // before a sequence that does not loop is shown again

// Around the unit's origin. `right` and `bottom` lie outside.
typedef struct box {
    int left, top, right, bottom;
} box;

static const box EMPTY = {INT16_MAX, INT16_MAX, INT16_MIN, INT16_MIN};

// A sheet, and what each frame shows of it.
typedef struct poses {
    const trw_node *node; // of an SP2
    trw_picture sheet;
    box boxes[TRW_FFT_MAX_FRAMES];
} poses;

// An entry's data.
typedef struct assembly {
    const trw_fft_frames *frames;
    const poses *own;
    const poses *more;                // or NULL
    const trw_fft_sequence *sequence; // or NULL for all the frames
    box bounds;
} assembly;

static box joined(box a, box b)
{
    return (box){TRW_MIN(a.left, b.left), TRW_MIN(a.top, b.top), TRW_MAX(a.right, b.right),
                 TRW_MAX(a.bottom, b.bottom)};
}

// Gives the box of what shows. Unless `canvas` is NULL it draws too, with the origin at that index.
static box draw_frame(const trw_fft_frame *frame, const trw_picture *sheet, uint8_t *canvas,
                      ptrdiff_t origin, ptrdiff_t stride)
{
    box shown = EMPTY;
    for (size_t p = frame->piece_count; p-- > 0;) {
        const trw_fft_piece *piece = &frame->pieces[p];
        for (int down = 0; down < piece->height; down++) {
            size_t v = (size_t)piece->v +
                       (size_t)(piece->is_upside_down ? piece->height - 1 - down : down);
            for (int across = 0; across < piece->width && v < sheet->height; across++) {
                size_t u = (size_t)piece->u +
                           (size_t)(piece->is_mirrored ? piece->width - 1 - across : across);
                uint8_t index = u < sheet->width ? sheet->indices[v * sheet->width + u] : 0;
                int x = piece->x + across;
                int y = piece->y + down;
                if (index && canvas)
                    canvas[origin + y * stride + x] = index;
                shown = index ? joined(shown, (box){x, y, x + 1, y + 1}) : shown;
            }
        }
    }
    return shown;
}

static size_t own_count(const trw_fft_frames *frames)
{
    return TRW_MIN(TRW_MIN(frames->list.count, frames->first_of_sp2), (size_t)TRW_FFT_MAX_FRAMES);
}

// NULL if the frame is not there, or its SP2 is not.
static const poses *poses_of(const assembly *unit, size_t frame)
{
    return frame >= unit->frames->list.count ? NULL
           : frame < own_count(unit->frames) ? unit->own
                                             : unit->more;
}

// ---- Listing ----

typedef struct lister {
    trw_task *task;
    trw_file *file;
    uint64_t id;
    assembly unit;
    const poses *more[MAX_SP2_FILES];
} lister;

static poses *measure(trw_task *task, const trw_fft_frames *frames, const trw_picture *sheet)
{
    poses *out = trw_new(task, poses, 1);
    for (size_t i = 0; out && i < TRW_MIN(frames->list.count, (size_t)TRW_FFT_MAX_FRAMES); i++) {
        out->sheet = *sheet;
        out->boxes[i] = draw_frame(&frames->list.items[i], sheet, NULL, 0, 0);
    }
    return out;
}

static const poses *load_sp2(lister *list, size_t sequence)
{
    const trw_node *node = trw_fft_poses_for(list->task, list->file->node, sequence);
    size_t at = 0;
    while (at < MAX_SP2_FILES && list->more[at] && list->more[at]->node != node)
        at++;
    if (!node || at == MAX_SP2_FILES || trw_node_size(node) < (uint64_t)SP2_ROWS * TRW_FFT_ROW_SIZE)
        return NULL;
    trw_ps1_bitmap bitmap = {TRW_PS1_4_BIT, TRW_FFT_WIDTH, SP2_ROWS, .file = node};
    trw_picture sheet;
    poses *more = !list->more[at] && trw_ps1_decode_bitmap(list->task, &bitmap, &sheet)
                      ? measure(list->task, list->unit.frames, &sheet)
                      : NULL;
    if (more) {
        more->node = node;
        list->more[at] = more;
    }
    return list->more[at];
}

static void add_assembly(lister *list, const char *name, assembly unit, size_t columns, size_t rows)
{
    box bounds = unit.bounds;
    if (bounds.left >= bounds.right)
        return;
    const void *data = trw_copy(list->task, &unit, sizeof unit);
    trw_entry *entry = trw_add_picture(list->task, list->file, name,
                                       (uint32_t)((size_t)(bounds.right - bounds.left) * columns),
                                       (uint32_t)((size_t)(bounds.bottom - bounds.top) * rows));
    if (entry) {
        entry->id = list->id;
        entry->data = data;
    }
}

// One that shows a single frame, or that an earlier number has too, is left out.
static void add_sequence(lister *list, const trw_fft_sequences *all, size_t number)
{
    assembly unit = list->unit;
    unit.sequence = &all->items[number];
    for (size_t i = 0; i < number; i++) {
        if (all->items[i].offset == unit.sequence->offset)
            return;
    }
    bool moves = false;
    for (size_t i = 0; i < unit.sequence->steps.count; i++) {
        uint8_t frame = unit.sequence->steps.items[i].frame;
        if (frame >= own_count(unit.frames) && !unit.more)
            unit.more = load_sp2(list, number);
        const poses *from = poses_of(&unit, frame);
        if (!from)
            return;
        unit.bounds = joined(unit.bounds, from->boxes[frame]);
        moves |= frame != unit.sequence->steps.items->frame;
    }
    if (moves)
        add_assembly(list, trw_format_text(list->task, "sequences/%03zu", number), unit, 1, 1);
}

static const void *open_table(trw_task *task, const trw_node *node, const trw_format *format)
{
    if (node && trw_node_format(task, node) != format)
        trw_set_failure(task, TROWEL_BROKEN, "its lengths do not add up to its size");
    const trw_file *file = node && trw_ok(task) ? trw_node_open(task, node) : NULL;
    trw_prefix_failure(task, "%s", node ? trw_node_name(node) : "");
    trw_report_and_continue(task);
    return file ? file->state : NULL;
}

bool trw_fft_add_frames(trw_task *task, trw_file *file, const trw_picture *sheet, uint64_t id)
{
    const trw_fft_frames *frames =
        open_table(task, trw_fft_frames_for(task, file->node), &trw_format_fft_shp);
    const poses *own = frames ? measure(task, frames, sheet) : NULL;
    if (!own)
        return trw_ok(task);
    lister list = {task, file, id, .unit = {frames, own, .bounds = EMPTY}};
    assembly all = list.unit;
    for (size_t i = 0; i < own_count(frames); i++)
        all.bounds = joined(all.bounds, own->boxes[i]);
    add_assembly(&list, "frames", all, COLUMNS, (own_count(frames) + COLUMNS - 1) / COLUMNS);
    const trw_fft_sequences *sequences =
        open_table(task, trw_fft_sequences_for(task, file->node), &trw_format_fft_seq);
    for (size_t i = 0; sequences && i < sequences->count && trw_ok(task); i++)
        add_sequence(&list, sequences, i);
    return trw_ok(task);
}

// ---- Drawing ----

static void draw_in_cell(const assembly *unit, size_t frame, uint8_t *cell, uint32_t stride)
{
    draw_frame(&unit->frames->list.items[frame], &poses_of(unit, frame)->sheet, cell,
               -(ptrdiff_t)unit->bounds.top * (ptrdiff_t)stride - unit->bounds.left,
               (ptrdiff_t)stride);
}

static bool draw_sequence(trw_task *task, const assembly *unit, trw_asset *asset)
{
    trw_picture *picture = &asset->picture;
    const trw_fft_sequence *sequence = unit->sequence;
    for (size_t i = 0; i < sequence->steps.count && trw_ok(task); i++) {
        trw_fft_step step = sequence->steps.items[i];
        uint8_t *indices = i ? trw_new(task, uint8_t, trw_pixel_count(picture)) : picture->indices;
        if (indices)
            draw_in_cell(unit, step.frame, indices, picture->width);
        bool pauses = !sequence->loops && i + 1 == sequence->steps.count;
        trw_append(task, &asset->frames,
                   (trw_picture_frame){indices, (uint16_t)(step.duration + (pauses ? PAUSE : 0))});
    }
    return trw_ok(task);
}

bool trw_fft_draw_frames(trw_task *task, const trw_entry *entry, trw_asset *asset)
{
    const assembly *unit = entry->data;
    const trw_picture *sheet = &unit->own->sheet;
    trw_picture *picture = &asset->picture;
    // Each palette would multiply a sequence's files, and there are thousands already.
    uint32_t palette_count = unit->sequence ? 1 : sheet->palette_count;
    if (!trw_picture_make_indexed(task, picture, entry->width, entry->height, TRW_FFT_COLORS,
                                  palette_count))
        return false;
    for (size_t i = 0; i < (size_t)palette_count * TRW_FFT_COLORS; i++)
        picture->palettes[i] = i % TRW_FFT_COLORS ? sheet->palettes[i] : (trw_color){0};
    if (unit->sequence)
        return draw_sequence(task, unit, asset);
    size_t width = entry->width / COLUMNS;
    size_t height = (size_t)(unit->bounds.bottom - unit->bounds.top);
    for (size_t i = 0; i < own_count(unit->frames); i++)
        draw_in_cell(unit, i,
                     picture->indices + i / COLUMNS * height * picture->width + i % COLUMNS * width,
                     picture->width);
    return true;
}
