#include "job/pack/own_files.h"

#include <string.h>

#include "base/text.h"
#include "job/only.h"
#include "job/record_file.h"

bool trw_is_system_file(trw_task *task, const char *path)
{
    static const char *const globs[] = {
        "__MACOSX/*", "Thumbs.db",        "ehthumbs.db",   "desktop.ini",    "$RECYCLE.BIN/*",
        "@eaDir/*",   "*Zone.Identifier", TRW_RECORD_NAME, TRW_JOURNAL_NAME,
    };
    const char *name = trw_base_name(path);
    size_t length = strlen(name);
    return strcmp(path, TRW_GALLERY_NAME) == 0 || *path == '.' || strstr(path, "/.") ||
           *name == '#' || strncmp(name, "~$", 2) == 0 || (length > 0 && name[length - 1] == '~') ||
           trw_has_extension(name, "part bak tmp swp orig lnk url") ||
           trw_globs_match(task, (trowel_strings){globs, TRW_COUNT(globs)}, path);
}

bool trw_is_project_file(const char *path)
{
    const char *extension = trw_extension(trw_base_name(path));
    return trw_glob_matches("blend*", extension) || trw_glob_matches("tiled-*", extension) ||
           trw_is_listed(extension, "xcf psd psb kra ora pdn ase aseprite clip sai sai2 afphoto "
                                    "procreate pxo spp max ma mb c4d ztl zpr");
}

bool trw_is_document(const char *path)
{
    return trw_has_extension(trw_base_name(path), "txt md rtf doc docx odt pdf log html");
}

bool trw_is_named_as_notes(const char *path)
{
    const char *name = trw_base_name(path);
    return (trw_is_document(name) || !*trw_extension(name)) &&
           (trw_glob_matches("*note*", name) || trw_glob_matches("readme*", name) ||
            trw_glob_matches("todo*", name));
}
