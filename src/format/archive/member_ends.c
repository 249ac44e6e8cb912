#include "format/archive/member_ends.h"

#include "tree/node.h"

void trw_check_member_ends(trw_task *task, const trw_file *file)
{
    for (size_t i = 0; i < file->entries.count && trw_ok(task); i++) {
        const trw_entry *member = &file->entries.items[i];
        trw_task scratch = trw_task_begin(task);
        const trw_source *bytes = trw_node_bytes(&scratch, member->node);
        if (bytes && bytes->size > 0 && !trw_source_load(&scratch, bytes, bytes->size - 1, 1))
            trw_prefix_failure(&scratch, "%s", member->name);
        trw_report_and_continue(&scratch);
        trw_task_join(task, &scratch);
    }
}
