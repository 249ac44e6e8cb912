// The routes inside a web worker. page/standalone/library_worker.ts calls these functions.

#include "api/routes.h"
#include "base/memory_disk.h"

// Offsets and sizes of files are doubles, which JavaScript has, and which are exact to 8 PiB.
typedef struct javascript {
    bool (*read)(uint32_t file_number, double offset, uint8_t *out, size_t size);
    void (*send_head)(int status, const char *type, const char *warnings);
    void (*send_part)(const uint8_t *data, size_t size);
} javascript;

typedef struct chosen_file {
    trw_source source;
    uint32_t number;
} chosen_file;

// Each gives false if memory has run out.
bool worker_connect(bool (*read)(uint32_t, double, uint8_t *, size_t),
                    void (*send_head)(int, const char *, const char *),
                    void (*send_part)(const uint8_t *, size_t));
bool worker_add_file(const char *path, uint32_t number, double size);
bool worker_serve(const char *route, const char *query, const uint8_t *body, size_t body_size);

static javascript page;
static trw_task disk_task; // never ends
static trw_disk *disk;
static game_slot games;

bool worker_connect(bool (*read)(uint32_t, double, uint8_t *, size_t),
                    void (*send_head)(int, const char *, const char *),
                    void (*send_part)(const uint8_t *, size_t))
{
    page = (javascript){read, send_head, send_part};
    disk_task = trw_task_begin(NULL);
    disk = trw_memory_disk(&disk_task, NULL);
    games = new_game_slot((viewed_game){.options.threads = 1, .disk = disk});
    return disk != NULL;
}

static bool read_chosen_file(trw_task *task, const trw_source *source, uint64_t offset,
                             uint8_t *out, size_t size)
{
    return page.read(((const chosen_file *)source)->number, (double)offset, out, size) ||
           trw_fail(task, TROWEL_SYSTEM,
                    "the browser cannot read the file; if it has changed or moved since it was "
                    "chosen, open the game again");
}

bool worker_add_file(const char *path, uint32_t number, double size)
{
    chosen_file *file = trw_new(&disk_task, chosen_file, 1);
    if (!file)
        return false;
    *file = (chosen_file){{.size = (uint64_t)size, .read = read_chosen_file}, number};
    return trw_memory_disk_put(&disk_task, disk, path, &file->source);
}

static void begin_answer(void *is_whole, const reply_head *head)
{
    (void)is_whole;
    page.send_head((int)head->status, head->type, head->warnings);
}

// The page cancels a call by ending the worker.
static bool write_answer(void *is_whole, trw_bytes part)
{
    (void)is_whole;
    page.send_part(part.data, part.size);
    return true;
}

static void end_answer(void *is_whole)
{
    *(bool *)is_whole = true;
}

bool worker_serve(const char *route, const char *query, const uint8_t *body, size_t body_size)
{
    bool is_whole = false;
    reply out;
    reply_begin(&out, (reply_sink){&is_whole, begin_answer, write_answer, end_answer});
    api_serve(&games, &(api_request){route, query, {body, body_size}}, &out);
    reply_end(&out);
    return is_whole;
}
