#include "scan/recipe_models.h"

#include "base/text.h"

static const char *const AXES[] = {"y", "z", NULL};

void trw_read_recipe_models(trw_task *task, trw_recipe_item list, trw_recipe_models *models)
{
    for (const cJSON *json = list.json ? trw_item_first(list) : NULL; json && trw_ok(list.task);
         json = json->next) {
        trw_recipe_item at = trw_item_element(list, json, models->count);
        if (!trw_item_is_object(at, "file file_size name up"))
            return;
        trw_recipe_model model = {.file = trw_item_text(task, trw_item_required(at, "file"))};
        model.file_size =
            (uint64_t)trw_item_integer(trw_item_member(at, "file_size"), 0, 0, TRW_MAX_ITEM_OFFSET);
        model.name = trw_item_text(task, trw_item_member(at, "name"));
        model.name = model.name ? model.name : "*";
        model.is_z_up = trw_item_choice(trw_item_required(at, "up"), AXES, 0);
        trw_append(task, models, model);
    }
}

void trw_put_recipe_model(trw_buffer *json, const trw_recipe_model *model)
{
    trw_json_open_object(json, NULL);
    trw_json_text(json, "file", model->file);
    if (model->file_size)
        trw_json_integer(json, "file_size", model->file_size);
    trw_json_text(json, "name", model->name);
    trw_json_text(json, "up", AXES[model->is_z_up]);
    trw_json_close_object(json);
}

const trw_recipe_model *trw_find_recipe_model(trw_task *task, const trw_recipe_models *models,
                                              const trw_node *file, const char *name)
{
    for (size_t i = models->count; i-- > 0;) {
        const trw_recipe_model *model = &models->items[i];
        if ((trw_same_ignoring_case(model->name, name) || trw_glob_matches(model->name, name)) &&
            trw_recipe_names_file(task, model->file, model->file_size, file))
            return model;
    }
    return NULL;
}
