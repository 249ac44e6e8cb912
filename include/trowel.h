// libtrowel: digs models and pictures out of console games, and puts edits back.
//
// Open a session on some inputs, call what you need, close it. The library never prints or exits:
// results and messages go to a listener. Calls on one session may run on several threads at once.
//
// A path runs through folders and containers and on to one asset, with either slash and in any
// letter case. Within a session it starts at an input's own name, exactly as listings report it:
// "game.cue/WORLD/WLDTEX.TM2/world_map". All text is UTF-8 and free of control characters.

#ifndef TROWEL_H
#define TROWEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TROWEL_VERSION "0.2.0"

#if defined(__GNUC__)
#define TROWEL_API __attribute__((visibility("default")))
#else
#define TROWEL_API
#endif

typedef struct trowel trowel;

typedef enum trowel_status {
    TROWEL_OK,
    TROWEL_BROKEN,      // a known format, but damaged
    TROWEL_UNSUPPORTED, // a variant that Trowel cannot read or write
    TROWEL_NOT_FOUND,   // no such path, or nothing at all was found
    TROWEL_OVER_LIMIT,  // past one of trowel_limits
    TROWEL_NO_MEMORY,
    TROWEL_SYSTEM,      // the operating system could not read or write
    TROWEL_BAD_REQUEST, // the caller's options or arguments are wrong
    TROWEL_REFUSED,     // an edit cannot go back
    TROWEL_CANCELLED,
} trowel_status;

// Zero is the default, in this and in every other structure that the caller fills in.
typedef struct trowel_limits {
    uint64_t depth;    // levels of folders and containers
    uint64_t members;  // members and assets in one session
    uint64_t pixels;   // in one picture
    uint64_t vertices; // in one model
    uint64_t unpacked; // bytes by which unpacking may exceed the input
    uint64_t memory;   // bytes for one file or asset
} trowel_limits;

typedef struct trowel_strings {
    const char *const *items;
    size_t count;
} trowel_strings;

typedef struct trowel_options {
    trowel_strings only;     // globs: convert or extract nothing else
    trowel_strings with;     // more places to find textures and animations
    const char *as;          // read the inputs as this format
    const char *palette;     // a file of colours for pictures that have none
    const char *recipe;      // a file that says how to read scanned meshes
    const char *recipe_text; // or that recipe itself
    bool all_palettes;       // a PNG for every palette, not only the first
    bool all_lods;           // lower levels of detail and shadow meshes too
    bool join_chunks;        // Twinsanity: a model of all the chunks that links join, too
    bool plain_skins;        // Twinsanity: no vertex colours on skins
    bool opaque;             // no transparency in pictures
    bool no_scan;            // leave files of no known format alone
    bool small;              // slower, smaller PNG
    bool force;              // overwrite files that may be the user's edits
    bool no_links;           // leave out the symbolic links in folders
    unsigned threads;        // 0 uses every core
    trowel_limits limits;
    trowel_strings ignore;    // trowel_pack: globs of files, and kinds of change, to leave out
    uint64_t scanner_version; // 0 is the latest; 1 finds and reads only what release 0.1 did
    trowel_strings add;       // trowel_pack: globs of new files to add as members
    trowel_strings remove;    // trowel_pack: paths of members
    bool frames;              // Final Fantasy Tactics: assembled frames and animations too
    uint64_t reserved[8];     // room for later releases
} trowel_options;

// ---- What a listener hears. Pointers are valid during the callback only. ----

typedef struct trowel_message {
    trowel_status status; // TROWEL_OK for a warning
    const char *path;     // may be empty
    const char *text;
} trowel_message;

typedef enum trowel_kind {
    TROWEL_FOLDER,
    TROWEL_FILE,
    TROWEL_PICTURE,
    TROWEL_MODEL,
} trowel_kind;

typedef struct trowel_entry {
    const char *path;
    const char *name;
    trowel_kind kind;
    const char *format;  // NULL unless it is a file of a known format
    const char *part_of; // the name of the file that this one accompanies, or NULL
    uint64_t size;       // stored bytes; 0 for folders and assets
    uint32_t width;      // of a picture, where listing tells
    uint32_t height;
    unsigned depth; // 0 directly below the listed path
} trowel_entry;

typedef struct trowel_field {
    uint64_t offset;
    uint64_t size;
    const char *name;
    const char *value;
} trowel_field;

// The batches of a scanned model from an offset on, up to the next part or the end of their chain.
typedef struct trowel_part {
    uint64_t offset;
    const char *node;    // in the GLB
    const char *picture; // the name of its texture, or NULL
    const char *in;      // the file that has that picture, or NULL for the model's own
    float uv_scale[2];
} trowel_part;

// A mesh or picture in bytes of no known format.
typedef struct trowel_find {
    const char *path;
    trowel_kind kind;
    uint64_t offset;
    uint64_t size;
    const char *reading;      // how it was read
    double confidence;        // from 0 to 1
    const trowel_part *parts; // with TROWEL_READINGS
    size_t part_count;
} trowel_find;

// One way to read the meshes of one layout, which is a find's pattern of VIF commands.
typedef struct trowel_reading {
    const char *path;   // of the find
    const char *layout; // its key in a recipe
    const char *text;   // for people
    const char *json;   // an item for a recipe's "layouts", in place of any with the same key
    double confidence;
    bool is_chosen; // by the search, or by the session's recipe
} trowel_reading;

typedef enum trowel_outcome {
    TROWEL_WRITTEN,
    TROWEL_UNCHANGED, // the same bytes were already there
    TROWEL_KEPT,      // other bytes were there, and were left alone
} trowel_outcome;

typedef struct trowel_output {
    const char *source; // the path that it came from
    const char *file;   // where it is on disk
    trowel_kind kind;
    trowel_outcome outcome;
    uint64_t size;
} trowel_output;

// A file or asset of which trowel_convert made nothing.
typedef struct trowel_skipped {
    const char *path;
    const char *reason;
} trowel_skipped;

// An edit that trowel_pack found, and has read back from its result.
typedef struct trowel_change {
    const char *file; // the edited one, on disk
    const char *path; // of the asset or member that it went into
    trowel_kind kind;
    const char *text; // what changed, for people
    double error;     // of a picture's changed pixels: the mean of the worst channel, from 0 to 255
} trowel_change;

// What trowel_check met of one format.
typedef struct trowel_tally {
    const char *format; // NULL for the files that no format claims, and what scanning found there
    uint64_t files;
    uint64_t pictures;
    uint64_t models;
    uint64_t failures;
    uint64_t rewritten;   // assets and containers that encode again to the very same bytes
    uint64_t bytes;       // in the files
    uint64_t measured;    // bytes of the files whose fields can be counted
    uint64_t unexplained; // among those, in no field and no member
} trowel_tally;

// One kind of failure or warning, with an example.
typedef struct trowel_problem {
    trowel_status status; // TROWEL_OK for a warning
    const char *format;   // may be NULL
    const char *path;
    const char *text;
    uint64_t count;
} trowel_problem;

// Any callback may be NULL. Within one call they run one at a time, but on any thread.
typedef struct trowel_listener {
    void *user;
    void (*message)(void *user, const trowel_message *message);
    void (*entry)(void *user, const trowel_entry *entry);
    void (*fact)(void *user, const char *name, const char *value);
    void (*field)(void *user, const trowel_field *field);
    void (*find)(void *user, const trowel_find *find);
    void (*reading)(void *user, const trowel_reading *reading);
    void (*output)(void *user, const trowel_output *output);
    void (*change)(void *user, const trowel_change *change);
    void (*tally)(void *user, const trowel_tally *tally);
    void (*problem)(void *user, const trowel_problem *problem);
    void (*bytes)(void *user, const void *data, size_t size);
    bool (*progress)(void *user, double share); // from 0 to 1; return false to cancel
    void (*skipped)(void *user, const trowel_skipped *skipped);
    void (*reserved[7])(void); // room for later releases
} trowel_listener;

// ---- Sessions. Each call returns its first failure, having carried on wherever it could. ----

// The options' strings must outlive the session. If only some inputs can be found, the failure is
// returned along with a session on the others; otherwise a failure leaves *session NULL.
TROWEL_API trowel_status trowel_open(trowel **session, trowel_strings inputs,
                                     const trowel_options *options,
                                     const trowel_listener *listener);
TROWEL_API void trowel_close(trowel *session);

enum {
    TROWEL_RECURSIVE = 1, // trowel_list, trowel_extract: go into the containers among the members
    TROWEL_FIELDS = 2,    // trowel_describe: report each field as parsed
};

// Entries for what lies in `path`, or in each input if it is NULL.
TROWEL_API trowel_status trowel_list(trowel *session, const char *path, unsigned flags,
                                     const trowel_listener *listener);

// An entry for `path` itself, or for each input if it is NULL, and then its facts.
TROWEL_API trowel_status trowel_describe(trowel *session, const char *path, unsigned flags,
                                         const trowel_listener *listener);

// One asset as the bytes of a PNG or GLB. `palette` picks among a picture's palettes.
TROWEL_API trowel_status trowel_export(trowel *session, const char *path, unsigned palette,
                                       const trowel_listener *listener);

// A file's bytes from `offset`: `size` of them, or as many as there are.
TROWEL_API trowel_status trowel_read(trowel *session, const char *path, uint64_t offset,
                                     uint64_t size, const trowel_listener *listener);

// Every picture as PNG and every model as GLB, below `folder`, with a record in trowel.json.
TROWEL_API trowel_status trowel_convert(trowel *session, const char *folder,
                                        const trowel_listener *listener);

// The inputs' members, byte for byte, below `folder`, with a record too.
TROWEL_API trowel_status trowel_extract(trowel *session, const char *folder, unsigned flags,
                                        const trowel_listener *listener);

// Decodes everything and runs each format's own tests. Gives tallies, and then problems.
TROWEL_API trowel_status trowel_check(trowel *session, const trowel_listener *listener);

// ---- Unknown data ----

enum {
    TROWEL_READINGS = 4, // trowel_scan: after each find, the readings of its layouts, best first;
                         // and a fact for each layout of which no mesh could be made
    TROWEL_RECIPE = 8,   // trowel_scan: at the end, the chosen readings as a recipe
};

// A find for each mesh and picture in the unknown data at or below `path`, or in each input if it
// is NULL. To read a mesh in another way, open a session with a changed recipe as `recipe_text`.
// With TROWEL_RECIPE, the recipe goes to `file`, or as bytes to the listener if that is NULL.
TROWEL_API trowel_status trowel_scan(trowel *session, const char *path, unsigned flags,
                                     const char *file, const trowel_listener *listener);

// ---- Headerless pixels ----

typedef struct trowel_pixel_kind {
    const char *name; // such as "ps2-t8-as-ct32"
    const char *title;
    unsigned bits; // of a pixel; those of 4 and 8 need a palette
} trowel_pixel_kind;

// Fills in kind number `index`; false past the last one.
TROWEL_API bool trowel_get_pixel_kind(size_t index, trowel_pixel_kind *kind);

// Rows run top first, with no padding.
typedef struct trowel_raw_layout {
    const char *pixels; // the name of a kind
    uint32_t width;
    uint32_t height;
    uint64_t offset;
    bool has_palette_offset;
    uint64_t palette_offset;    // in the session's `palette` file, or else in the pixels' own
    const char *palette_pixels; // the kind of each colour; NULL is the console's usual one
    bool has_plain_palette;     // PlayStation 2: 256 colours are in plain order, not CSM1
    const char *palette;        // a path in the session, to take the place of its `palette`
} trowel_raw_layout;

// Reads pixels from the file `path`, or from the only input if that is NULL. The session's
// `palette` may be bare colours, or any picture that has a palette; with no colours at all, indices
// are drawn in greys. The PNG goes to `file`, or as bytes to the listener if that is NULL.
TROWEL_API trowel_status trowel_raw(trowel *session, const char *path,
                                    const trowel_raw_layout *layout, const char *file,
                                    const trowel_listener *listener);

// As trowel_raw, but it gives a recipe with which `convert` and `pack` take that picture. A recipe
// that is in `file` already, or else the session's, keeps all that it has and gains this.
TROWEL_API trowel_status trowel_raw_recipe(trowel *session, const char *path,
                                           const trowel_raw_layout *layout, const char *file,
                                           const trowel_listener *listener);

// ---- Lemmings DS texture objects ----

// Pixel (x, y) shows the texel at (origin_x + x * scale_x, origin_y + y * scale_y), which is in
// 1/256 texel and is rounded down. The texture repeats without end.
typedef struct trowel_tiling {
    uint32_t width; // 0 is the texture's own
    uint32_t height;
    int32_t origin_x;
    int32_t origin_y;
    int32_t scale_x; // 256 is life size; less than 0 runs backwards; 0 repeats one column
    int32_t scale_y;
    bool swaps_axes;     // x and y change places
    const uint8_t *map;  // NULL, or a colour for each of 256 texel values; 0 is transparent
    const char *palette; // a path in the session, to take the place of its `palette`
} trowel_tiling;

// Tiles an indexed picture, BMP or PNG: `path`, or the only input if that is NULL. The session's
// `palette` replaces its own. The PNG goes to `file`, or as bytes to the listener if that is NULL.
TROWEL_API trowel_status trowel_tile(trowel *session, const char *path, const trowel_tiling *tiling,
                                     const char *file, const trowel_listener *listener);

// ---- Putting edits back ----

enum {
    TROWEL_PATCH = 16,           // an xdelta (VCDIFF) patch in place of each changed file
    TROWEL_GROW = 32,            // a file that outgrows its place on a disc may move to the end
    TROWEL_DRY_RUN = 64,         // do everything but write
    TROWEL_APPROXIMATE = 128,    // painted colours may come out far from what was painted
    TROWEL_KEEP_COLLISION = 256, // faces may move although the collision on them does not
};

// Puts what was edited in the folder `edits`, which trowel_convert or trowel_extract wrote, into
// copies of the files that change, below `folder`. Gives changes, and then outputs. If any edit is
// refused, nothing is written. For a dry run `folder` may be NULL.
TROWEL_API trowel_status trowel_pack(trowel *session, const char *edits, const char *folder,
                                     unsigned flags, const trowel_listener *listener);

// A file as it would lie in that folder.
typedef struct trowel_edit {
    const char *name; // below the folder: "game.cue/MENU/WALL.TIM.png"
    const void *data;
    size_t size;
} trowel_edit;

// As trowel_pack, for edits in memory. One that is called "trowel.json" is their record.
TROWEL_API trowel_status trowel_pack_edits(trowel *session, const trowel_edit *edits, size_t count,
                                           const char *folder, unsigned flags,
                                           const trowel_listener *listener);

// ---- The library itself ----

typedef struct trowel_format {
    const char *name;
    const char *title;
    const char *game;
    const char *evidence; // "game files", "other tools' files" or "notes only"
    const char *caveat;   // what was not tested on a real file, or NULL
    bool reads;           // false if it is only recognised, in order to say what to do
    bool writes;
} trowel_format;

// Fills in format number `index`; false past the last one.
TROWEL_API bool trowel_get_format(size_t index, trowel_format *format);
TROWEL_API const char *trowel_version(void);

#ifdef __cplusplus
}
#endif

#endif
