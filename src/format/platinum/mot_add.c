#include "format/platinum/mot_add.h"

#include "base/text.h"
#include "format/platinum/animation.h"
#include "tree/relist.h"

enum { LONGEST_NAME = 64 };

static size_t common_length(const char *a, const char *b)
{
    size_t length = 0;
    while (a[length] && trw_lower(a[length]) == trw_lower(b[length]))
        length++;
    return length;
}

// The game loads pl0010_0123 from pl0010.dat, whichever model plays it.
static const trw_node *choose_archive(const trw_edit *edit, const char *name)
{
    const trw_node *home = trw_node_parent(edit->file->node);
    size_t longest = common_length(name, trw_node_name(home));
    for (size_t i = 0; i < edit->model.old.animations.count; i++) {
        const trw_animation *each = &edit->model.old.animations.items[i];
        size_t length = common_length(name, each->name);
        if (length > longest) {
            home = trw_node_parent(trw_file_of_animation(each));
            longest = length;
        }
    }
    return home;
}

bool trw_add_motion_file(trw_task *task, trw_edit *edit, const char *name, const trw_source *bytes)
{
    static const char letters[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.";
    const trw_node *archive = choose_archive(edit, name);
    size_t length = strlen(name);
    if (length == 0 || length > LONGEST_NAME || strspn(name, letters) != length || *name == '.')
        return trw_fail(task, TROWEL_REFUSED,
                        "its name becomes a file's, so it must be of English letters, digits and "
                        "underscores, such as %s_0f00",
                        trw_stem(task, edit->file->name));
    if (trw_node_format(task, archive) != &trw_format_dat)
        return trw_fail(task, TROWEL_REFUSED,
                        "a new motion goes into a DAT, and %s is none; convert the model in its "
                        "DAT, or leave it out with --ignore animations",
                        trw_node_name(archive));
    const char *file_name = trw_format_text(task, "%s.mot", name);
    if (trw_find_below(task, archive, file_name))
        return trw_fail(task, TROWEL_REFUSED, "%s has a %s already; give it another name",
                        trw_node_name(archive), file_name);
    return trw_add_new_member(task, edit, archive, file_name, bytes);
}
