// A PlayStation program that finds PICTURE.TIM in its disc's root folder, as a game would, and
// shows it on a black screen. It needs no SDK and no BIOS calls.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The linker gives these the hardware's addresses.
extern volatile uint8_t cdrom[4];
extern volatile uint32_t gpu[2];

// ---- The CD controller. What a register means depends on the bank. ----

enum { CD_BANK, CD_COMMAND, CD_DATA, CD_INTERRUPT, CD_REQUEST = CD_INTERRUPT };
enum { SET_PLACE = 0x02, READ = 0x06, PAUSE = 0x09, SET_MODE = 0x0E };
enum { HAS_SECTOR = 1, IS_DONE = 2, IS_ACCEPTED = 3 };
enum { DOUBLE_SPEED = 0x80, WANT_DATA = 0x80, ALL_INTERRUPTS = 0x1F };
enum { SECTOR_SIZE = 2048, MOST_SECTORS = 64, SECTORS_A_SECOND = 75, LEAD_IN = 150 };

static union {
    uint8_t bytes[MOST_SECTORS * SECTOR_SIZE];
    uint32_t words[MOST_SECTORS * SECTOR_SIZE / 4];
} file;

static void wait_for(unsigned interrupt)
{
    cdrom[CD_BANK] = 1;
    for (unsigned found = 0; found != interrupt;) {
        found = cdrom[CD_INTERRUPT] & 7U;
        if (found)
            cdrom[CD_INTERRUPT] = ALL_INTERRUPTS;
    }
    cdrom[CD_BANK] = 0;
}

static void command(uint8_t code, const uint8_t *parameters, size_t count)
{
    cdrom[CD_BANK] = 0;
    for (size_t i = 0; i < count; i++)
        cdrom[CD_DATA] = parameters[i];
    cdrom[CD_COMMAND] = code;
    wait_for(IS_ACCEPTED);
}

static uint8_t bcd(uint32_t number)
{
    return (uint8_t)(number / 10 << 4 | number % 10);
}

static void load(uint32_t sector, uint32_t size)
{
    uint32_t frame = sector + LEAD_IN;
    const uint8_t place[] = {bcd(frame / SECTORS_A_SECOND / 60), bcd(frame / SECTORS_A_SECOND % 60),
                             bcd(frame % SECTORS_A_SECOND)};
    command(SET_PLACE, place, sizeof place);
    command(READ, NULL, 0);
    for (size_t at = 0; at < size && at < sizeof file;) {
        wait_for(HAS_SECTOR);
        cdrom[CD_REQUEST] = WANT_DATA;
        for (size_t i = 0; i < SECTOR_SIZE; i++)
            file.bytes[at++] = cdrom[CD_DATA];
    }
    command(PAUSE, NULL, 0);
    wait_for(IS_DONE);
}

// ---- ISO 9660 ----

enum { VOLUME_DESCRIPTOR = 16, ROOT_RECORD_AT = 156 };
enum { SECTOR_AT = 2, SIZE_AT = 10, NAME_AT = 33 };

static uint32_t number_at(const uint8_t *at)
{
    return (uint32_t)(at[0] | at[1] << 8 | at[2] << 16) | (uint32_t)at[3] << 24;
}

static void load_record(const uint8_t *record)
{
    load(number_at(record + SECTOR_AT), number_at(record + SIZE_AT));
}

static bool is_named(const uint8_t *record, const char *name)
{
    for (size_t i = 0; name[i]; i++) {
        if (record[NAME_AT + i] != (uint8_t)name[i])
            return false;
    }
    return true;
}

static void load_file(const char *name)
{
    load(VOLUME_DESCRIPTOR, SECTOR_SIZE);
    load_record(file.bytes + ROOT_RECORD_AT);
    const uint8_t *record = file.bytes;
    while (!is_named(record, name))
        record += record[0];
    load_record(record);
}

// ---- The GPU ----

enum { DRAW, CONTROL };
enum { SCREEN_WIDTH = 320, SCREEN_HEIGHT = 240, MARGIN = 32, HAS_PALETTE = 8 };

static void send(unsigned port, uint32_t code, uint32_t parameter)
{
    gpu[port] = code << 24 | parameter;
}

// A TIM's block is its length, its place in VRAM, its size there, and the cells.
static const uint32_t *upload(const uint32_t *block)
{
    const uint32_t *end = block + block[0] / 4;
    send(DRAW, 0xA0, 0);
    for (const uint32_t *word = block + 1; word < end; word++)
        gpu[DRAW] = *word;
    return end;
}

static void start_display(void)
{
    send(CONTROL, 0x00, 0);        // reset
    send(CONTROL, 0x06, 0xC60260); // the range across
    send(CONTROL, 0x07, 0x040010); // and down
    send(CONTROL, 0x08, 1);        // 320x240
    send(CONTROL, 0x03, 0);        // on
}

// Into the buffer that starts at the row `top`, which is then shown.
static void draw(uint32_t top, uint32_t depth, const uint32_t *palette, const uint32_t *pixels)
{
    uint32_t x = pixels[1] & 0xFFFF;
    uint32_t y = pixels[1] >> 16;
    uint32_t per_cell = 4 >> depth;
    uint32_t palette_place = palette[1] >> 16 << 6 | (palette[1] & 0xFFFF) / 16;
    send(DRAW, 0xE1, depth << 7 | y / 256 << 4 | x / 64); // the texture page
    send(DRAW, 0xE3, top << 10);                          // the drawing area, and its origin
    send(DRAW, 0xE4, (top + SCREEN_HEIGHT - 1) << 10 | (SCREEN_WIDTH - 1));
    send(DRAW, 0xE5, top << 11);
    send(DRAW, 0x60, 0); // a black rectangle
    gpu[DRAW] = 0;
    gpu[DRAW] = SCREEN_HEIGHT << 16 | SCREEN_WIDTH;
    send(DRAW, 0x65, 0); // a sprite
    gpu[DRAW] = MARGIN << 16 | MARGIN;
    gpu[DRAW] = palette_place << 16 | y % 256 << 8 | x % 64 * per_cell;
    gpu[DRAW] = (pixels[2] & 0xFFFF0000) | (pixels[2] & 0xFFFF) * per_cell;
    send(CONTROL, 0x05, top << 10);
}

_Noreturn void start(void);

_Noreturn void start(void)
{
    const uint8_t mode = DOUBLE_SPEED;
    command(SET_MODE, &mode, 1);
    load_file("PICTURE.TIM;1");
    start_display();
    uint32_t flags = file.words[1];
    const uint32_t *palette = file.words + 2;
    const uint32_t *pixels = flags & HAS_PALETTE ? upload(palette) : palette;
    upload(pixels);
    for (uint32_t top = 0;; top ^= 256) {
        draw(top, flags & 3, palette, pixels);
        for (volatile uint32_t pause = 0; pause < 50000;) // about a frame
            pause = pause + 1;
    }
}
