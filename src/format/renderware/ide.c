#include "format/renderware/ide.h"

#include <string.h>

#include "base/text.h"

enum { LARGEST_FILE = 16 << 20, WORD_COUNT = 3 };

typedef enum section { NO_SECTION, MODELS, PARENTS, OTHER_SECTION } section;

// The game takes commas for spaces. Gives how many of the first words there are.
static size_t split_line(char *line, const char *words[WORD_COUNT])
{
    static const char gaps[] = ", \t\r";
    size_t count = 0;
    line[strcspn(line, "#")] = '\0';
    while (count < WORD_COUNT && *(line += strspn(line, gaps))) {
        words[count++] = line;
        line += strcspn(line, gaps);
        if (*line)
            *line++ = '\0';
    }
    return count;
}

static section section_named(const char *word)
{
    if (trw_same_ignoring_case(word, "end"))
        return NO_SECTION;
    return trw_is_listed(word, "objs tobj anim cars peds weap hier") ? MODELS
           : trw_same_ignoring_case(word, "txdp")                    ? PARENTS
                                                                     : OTHER_SECTION;
}

static void add_name(trw_task *task, trw_rw_ide *ide, trw_map *map, const char *key,
                     const char *name)
{
    if (trw_map_add(task, map, trw_hash_ignoring_case(key), ide->names.count) == ide->names.count)
        trw_append(task, &ide->names, trw_format_text(task, "%s", name));
}

void trw_rw_read_ide(trw_task *task, const trw_source *file, trw_rw_ide *ide)
{
    trw_task scratch = trw_task_begin(task);
    size_t size = (size_t)TRW_MIN(file->size, LARGEST_FILE);
    char *text = trw_new(&scratch, char, size + 1);
    char *line = text && trw_source_read(&scratch, file, 0, text, size) ? text : NULL;
    if (line && strncmp(line, "\xEF\xBB\xBF", 3) == 0)
        line += 3;
    section current = NO_SECTION;
    for (char *next; line && trw_ok(task); line = next) {
        next = strchr(line, '\n');
        if (next)
            *next++ = '\0';
        const char *words[WORD_COUNT];
        size_t count = split_line(line, words);
        if (count == 1)
            current = section_named(words[0]);
        else if (count == 3 && current == MODELS)
            add_name(task, ide, &ide->of_model, words[1], words[2]);
        else if (count == 2 && current == PARENTS)
            add_name(task, ide, &ide->parents, words[0], words[1]);
    }
    trw_task_join(task, &scratch);
}

static const char *look_up(const trw_rw_ide *ide, const trw_map *map, const char *key)
{
    size_t at = trw_map_get(map, trw_hash_ignoring_case(key));
    return at == TRW_ABSENT ? NULL : ide->names.items[at];
}

const char *trw_rw_dictionary_of(const trw_rw_ide *ide, const char *model)
{
    return look_up(ide, &ide->of_model, model);
}

const char *trw_rw_parent_of(const trw_rw_ide *ide, const char *dictionary)
{
    return look_up(ide, &ide->parents, dictionary);
}
