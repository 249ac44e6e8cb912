#include "tree/relist.h"

#include "base/text.h"
#include "tree/fill.h"

bool trw_add_new_member(trw_task *task, trw_edit *edit, const trw_node *container, const char *name,
                        const trw_source *bytes)
{
    return bytes &&
           trw_append(task, &edit->made_members, (trw_made_member){container, name, bytes});
}

const char *trw_stored_path(trw_task *task, const trw_new_member *member, char slash)
{
    const char *own = member->sibling ? trw_base_name(member->path) : member->path;
    char *path = trw_copy(task, own, strlen(own) + 1);
    for (char *at = path; at && *at; at++) {
        if (*at < ' ' || *at > '~')
            trw_set_failure(task, TROWEL_REFUSED, "%s needs a name of plain English letters",
                            member->origin);
        if (*at == '/')
            *at = slash;
    }
    const char *beside = member->sibling ? member->sibling->name : "";
    return trw_format_text(task, "%.*s%s", (int)(trw_base_name(beside) - beside), beside,
                           path ? path : "");
}

static bool overlap(const trw_entry *a, const trw_entry *b)
{
    return a->offset < b->offset + b->size && b->offset < a->offset + a->size;
}

bool trw_clear_removed(trw_task *task, trw_edit *edit, const trw_relisting *change,
                       const trw_node *node, size_t first, size_t end)
{
    const trw_entry *entries = edit->file->entries.items;
    for (size_t i = first; i < end && trw_ok(task); i++) {
        bool is_free = change->is_removed[i] && entries[i].size > 0;
        for (size_t k = first; is_free && k < end; k++)
            is_free = change->is_removed[k] || !overlap(&entries[i], &entries[k]);
        if (is_free)
            trw_splice(task, edit, node, entries[i].offset, entries[i].size,
                       trw_filled_source(task, 0, entries[i].size));
    }
    return trw_ok(task);
}
