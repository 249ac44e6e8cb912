#include "codec/lz/pack.h"

enum {
    HASH_BITS = 16,
    HASHED_SIZE = 3,
    MOST_TRIES = 512,
    LONG_MATCH = 64, // which is extended backwards, with no search
    MOST_DROPPED = 24,
};

// ---- Choosing the matches ----

// The cheapest way to go on from one position. Its length is 0 for a literal.
typedef struct choice {
    uint64_t price; // of all the rest
    uint32_t length;
    uint32_t distance;
} choice;

typedef struct parser {
    const trw_lz_codec *codec;
    trw_bytes plain;
    uint32_t *earlier; // for each position, the last one before it with the same hash, plus 1
    choice *choices;
} parser;

static void link_positions(trw_task *task, const parser *all)
{
    uint32_t *latest = trw_new(task, uint32_t, 1 << HASH_BITS);
    for (uint32_t at = 0; latest && at + HASHED_SIZE <= all->plain.size; at++) {
        const uint8_t *bytes = all->plain.data + at;
        uint32_t word = (uint32_t)(bytes[0] | bytes[1] << 8 | bytes[2] << 16);
        uint32_t *slot = &latest[word * 2654435761U >> (32 - HASH_BITS)];
        all->earlier[at] = *slot;
        *slot = at + 1;
    }
}

static void offer(const parser *all, size_t at, size_t length, size_t distance)
{
    unsigned price = all->codec->price(all->codec, length, distance);
    uint64_t total = price + all->choices[at + length].price;
    if (price > 0 && total < all->choices[at].price)
        all->choices[at] = (choice){total, (uint32_t)length, (uint32_t)distance};
}

// Offers each match that is longer than all nearer ones, and gives the last. None is cut short: it
// would gain little, and a scan tells streams from chance by that.
static choice offer_matches(const parser *all, size_t at)
{
    const uint8_t *own = all->plain.data + at;
    size_t most = TRW_MIN(all->plain.size - at, all->codec->longest_match);
    choice best = {0};
    size_t next = all->earlier[at];
    for (unsigned tries = 0; next && at - next < all->codec->window && tries < MOST_TRIES &&
                             best.length < TRW_MIN(most, LONG_MATCH);
         tries++, next = all->earlier[next - 1]) {
        const uint8_t *other = all->plain.data + next - 1;
        if (other[best.length] != own[best.length])
            continue;
        uint32_t length = 0;
        while (length < most && other[length] == own[length])
            length++;
        if (length > best.length) {
            best = (choice){.length = length, .distance = (uint32_t)(own - other)};
            offer(all, at, best.length, best.distance);
        }
    }
    return best;
}

// From the end backwards, so that the price of all that follows is known.
static void choose(const parser *all)
{
    const uint8_t *plain = all->plain.data;
    unsigned literal_price = all->codec->has_end_mark ? 8 : 9; // with its flag
    choice match = {0};
    size_t run = 0;
    for (size_t at = all->plain.size; at-- > 0;) {
        all->choices[at].price = all->choices[at + 1].price + literal_price;
        run = run > 0 && plain[at] == plain[at + 1] ? run + 1 : 1;
        if (all->codec->longest_run > 0)
            offer(all, at, TRW_MIN(run, all->codec->longest_run), 0);
        if (match.length >= LONG_MATCH && match.distance <= at &&
            plain[at] == plain[at - match.distance]) {
            match.length = TRW_MIN(match.length + 1, all->codec->longest_match);
            offer(all, at, match.length, match.distance);
        } else {
            match = offer_matches(all, at);
        }
    }
}

static void parse(trw_task *task, const trw_lz_codec *codec, trw_bytes plain, trw_lz_steps *steps)
{
    trw_task scratch = trw_task_begin(task);
    parser all = {codec, plain, trw_new(&scratch, uint32_t, plain.size),
                  trw_new(&scratch, choice, plain.size + 1)};
    link_positions(&scratch, &all);
    if (trw_ok(&scratch))
        choose(&all);
    uint32_t literals = 0;
    for (size_t at = 0; at < plain.size && trw_ok(&scratch);) {
        choice own = all.choices[at];
        if (own.length > 0)
            trw_append(task, steps, (trw_lz_step){literals, own.length, own.distance});
        literals = own.length > 0 ? 0 : literals + 1;
        at += TRW_MAX(own.length, 1);
    }
    trw_append(task, steps, (trw_lz_step){.literals = literals});
    trw_task_join(task, &scratch);
}

// ---- Filling the place ----

// Packs with no match past `cut`, and without the first `dropped` of the shortest ones.
static trw_bytes pack_less(trw_task *task, const trw_lz_codec *codec, trw_bytes plain,
                           const trw_lz_steps *steps, size_t cut, unsigned dropped)
{
    trw_lz_steps kept = {0};
    size_t end = 0; // of the last match that is kept
    size_t at = 0;
    for (size_t i = 0; i + 1 < steps->count && (at += steps->items[i].literals) < cut; i++) {
        trw_lz_step step = steps->items[i];
        uint32_t length = (uint32_t)TRW_MIN(step.length, cut - at);
        if (dropped > 0 && length <= HASHED_SIZE + 1) {
            dropped--;
        } else if (codec->price(codec, length, step.distance) > 0) {
            trw_append(task, &kept, (trw_lz_step){(uint32_t)(at - end), length, step.distance});
            end = at + length;
        }
        at += step.length;
    }
    trw_buffer out = {.task = task};
    if (trw_append(task, &kept, (trw_lz_step){.literals = (uint32_t)(plain.size - end)}))
        codec->pack(codec, plain.data, &kept, &out);
    return trw_ok(task) ? trw_buffer_bytes(&out) : (trw_bytes){0};
}

static size_t size_with(trw_task *task, const trw_lz_codec *codec, trw_bytes plain,
                        const trw_lz_steps *steps, size_t cut, unsigned dropped)
{
    trw_task scratch = trw_task_begin(task);
    size_t size = pack_less(&scratch, codec, plain, steps, cut, dropped).size;
    trw_task_join(task, &scratch);
    return size;
}

typedef struct attempt {
    size_t cut;
    unsigned dropped;
    size_t size;
} attempt;

// The stream mostly grows as more of its end is left as literals. Where a command or a flag byte
// makes it jump past the size, dropping a short match near the start shifts the jumps.
trw_bytes trw_lz_pack(trw_task *task, const trw_lz_codec *codec, trw_bytes plain, size_t size)
{
    trw_lz_steps steps = {0};
    parse(task, codec, plain, &steps);
    attempt best = {.cut = plain.size};
    for (unsigned dropped = 0; dropped < MOST_DROPPED && best.size != size; dropped++) {
        attempt own = {plain.size, dropped,
                       size_with(task, codec, plain, &steps, plain.size, dropped)};
        if (own.size > size || !trw_ok(task))
            break;
        best = own.size > best.size ? own : best;
        for (size_t low = 0, high = plain.size; low < high && best.size != size;) {
            own.cut = low + (high - low) / 2;
            own.size = size_with(task, codec, plain, &steps, own.cut, dropped);
            if (own.size > size) {
                low = own.cut + 1;
            } else {
                high = own.cut;
                best = own.size > best.size ? own : best;
            }
        }
    }
    return pack_less(task, codec, plain, &steps, best.cut, best.dropped);
}
