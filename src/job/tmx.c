#include "job/tmx.h"

bool trw_has_tmx(trw_task *task, const trw_node *asset)
{
    const trw_format *format = asset->container->format;
    const trw_file *file =
        format && format->make_tmx ? trw_node_open(task, asset->container) : NULL;
    return file && file->entries.items[asset->entry].has_tmx;
}

const char *trw_tmx_name(trw_task *task, const trw_named_node *asset)
{
    return trw_format_text(task, "%s.tmx", asset->output);
}

const trw_source *trw_encode_tmx(trw_task *task, const trw_node *asset)
{
    const trw_file *file = trw_node_open(task, asset->container);
    trw_task scratch = trw_task_begin(task);
    trw_bytes tmx = {0};
    if (file && file->format->make_tmx(&scratch, file, &tmx))
        tmx.data = trw_copy(task, tmx.data, tmx.size);
    trw_drop_notes(&scratch); // the picture has named what is missing
    return trw_task_join(task, &scratch) ? trw_memory_source(task, tmx) : NULL;
}
