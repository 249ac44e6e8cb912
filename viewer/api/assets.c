#include "api/assets.h"

#include "job/call.h"
#include "job/names.h"
#include "tree/open.h"

void serve_name(const request *asked)
{
    uint32_t palette = count_parameter(asked, "palette");
    if (!query_is_valid(&asked->query))
        return;
    trw_call call = trw_call_begin(asked->session, &asked->out->listener);
    trw_task task = trw_call_task(&call);
    const trw_named_node *named = trw_find_named_node(&task, asked->session, asked->path);
    const trw_node *asset = named ? trw_node_asset(&task, named->node) : NULL;
    if (asset) {
        trw_named_node output = trw_name_node(&task, asked->session, asset);
        trw_json_text(lines_begin(&asked->out->lines, "name"), "file",
                      trw_output_name(&task, &output, palette));
        lines_end(&asked->out->lines);
    }
    trw_call_end_task(&call, &task, asked->path);
}

static bool lies_in_input(const trowel *session, const trw_node *node)
{
    return trw_node_lies_in(node, session->inputs.items->node);
}

static void put_texture(trw_task *task, const request *asked, const trw_texture *texture)
{
    const trw_node *picture = texture->picture;
    bool is_served = picture && lies_in_input(asked->session, picture);
    trw_buffer *json = lines_begin(&asked->out->lines, "texture");
    trw_json_text(json, "name", texture->name ? texture->name : "");
    trw_json_text(json, "path",
                  is_served ? trw_name_node(task, asked->session, picture).path : NULL);
    lines_end(&asked->out->lines);
}

void serve_textures(const request *asked)
{
    trw_call call = trw_call_begin(asked->session, &asked->out->listener);
    trw_task task = trw_call_task(&call);
    const trw_named_node *named = trw_find_named_node(&task, asked->session, asked->path);
    trw_asset asset;
    if (named && trw_node_decode(&task, named->node, &asset) && asset.kind == TROWEL_MODEL) {
        for (size_t i = 0; i < asset.model.textures.count; i++)
            put_texture(&task, asked, &asset.model.textures.items[i]);
    }
    trw_call_end_task(&call, &task, asked->path);
}
