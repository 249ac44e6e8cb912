// A hash table from 64-bit keys to indices, in a task's memory. All zeros is an empty one.

#ifndef TRW_BASE_MAP_H
#define TRW_BASE_MAP_H

#include "base/task.h"

#define TRW_ABSENT SIZE_MAX

typedef struct trw_map {
    struct trw_map_slot *slots;
    size_t count;
    size_t capacity;
} trw_map;

// The key's value, or TRW_ABSENT.
size_t trw_map_get(const trw_map *map, uint64_t key);
// Adds the key or replaces its value. Gives whether the task is ok.
bool trw_map_set(trw_task *task, trw_map *map, uint64_t key, size_t value);
// Adds the key unless it is there, and gives its value either way; TRW_ABSENT on failure.
size_t trw_map_add(trw_task *task, trw_map *map, uint64_t key, size_t value);

// XXH3, 64 bits: the same on every machine.
uint64_t trw_hash(const void *data, size_t size);
uint64_t trw_hash_pair(uint64_t first, uint64_t second);
uint64_t trw_hash_ignoring_case(const char *text);

#endif
