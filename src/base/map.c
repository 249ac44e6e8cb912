#include "base/map.h"

#include <string.h>
#include <xxhash.h>

#include "base/text.h"

typedef struct trw_map_slot {
    uint64_t key;
    size_t value_plus_one; // so that a cleared slot is a free one
} slot;

// Keys are often small or evenly spaced numbers; this spreads them over all the bits.
static uint64_t scramble(uint64_t key)
{
    key = (key ^ key >> 32) * 0x9E3779B97F4A7C15U;
    key = (key ^ key >> 29) * 0xBF58476D1CE4E5B9U;
    return key ^ key >> 32;
}

static slot *find(const trw_map *map, uint64_t key)
{
    size_t mask = map->capacity - 1;
    size_t at = (size_t)scramble(key) & mask;
    while (map->slots[at].value_plus_one && map->slots[at].key != key)
        at = (at + 1) & mask;
    return &map->slots[at];
}

static bool make_room(trw_task *task, trw_map *map)
{
    if (2 * map->count < map->capacity)
        return true;
    trw_map larger = {.count = map->count, .capacity = map->capacity ? 2 * map->capacity : 4};
    larger.slots = trw_new(task, slot, larger.capacity);
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < map->capacity; i++) {
        if (map->slots[i].value_plus_one)
            *find(&larger, map->slots[i].key) = map->slots[i];
    }
    *map = larger;
    return true;
}

size_t trw_map_get(const trw_map *map, uint64_t key)
{
    return map->capacity ? find(map, key)->value_plus_one - 1 : TRW_ABSENT;
}

size_t trw_map_add(trw_task *task, trw_map *map, uint64_t key, size_t value)
{
    if (!make_room(task, map))
        return TRW_ABSENT;
    slot *found = find(map, key);
    if (!found->value_plus_one) {
        *found = (slot){key, value + 1};
        map->count++;
    }
    return found->value_plus_one - 1;
}

bool trw_map_set(trw_task *task, trw_map *map, uint64_t key, size_t value)
{
    if (trw_map_add(task, map, key, value) != TRW_ABSENT)
        find(map, key)->value_plus_one = value + 1;
    return trw_ok(task);
}

uint64_t trw_hash(const void *data, size_t size)
{
    return XXH3_64bits(data, size);
}

uint64_t trw_hash_pair(uint64_t first, uint64_t second)
{
    uint8_t both[16];
    for (unsigned i = 0; i < 8; i++) {
        both[i] = (uint8_t)(first >> 8 * i);
        both[8 + i] = (uint8_t)(second >> 8 * i);
    }
    return trw_hash(both, sizeof both);
}

uint64_t trw_hash_ignoring_case(const char *text)
{
    uint64_t hash = 0;
    char folded[256];
    while (*text) {
        size_t size = 0;
        while (*text && size < sizeof folded)
            folded[size++] = trw_lower(*text++);
        hash = XXH3_64bits_withSeed(folded, size, hash);
    }
    return hash;
}
