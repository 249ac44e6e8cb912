#include "format/fft/units.h"

#include "base/text.h"

// Any other uses TYPE1.
static const struct {
    const char *kind;
    const char *sprites;
} kinds[] = {
    {"CYOKO", "CYOKO"},
    {"ARUTE", "ARUTE"},
    {"KANZEN", "KANZEN"},
    {"OTHER", "OTHER"},
    {"MON", "ADORA ARLI BEHI BIBUROS BOM DEMON DORA1 DORA2 HASYU HEBI HYOU KI KYUKU MINOTA MOL "
            "REZE_D TETSU TORI URI VERI YUREI ZARUE"},
    {"TYPE2", "AJORA ARUFU ARUMA BARITEN BARU DORA ERU FURAIA FUSUI_M FUSUI_W FYUNE GIN_M GYUMU "
              "H79 H82 H83 HIME IKA ITEM_M ITEM_W KURO_M KURO_W LEDY MONO_M MONO_W ODORI_W ONMYO_M "
              "ONMYO_W RAFA RAGU REZE SAN_M SAN_W SERIA SIMON SIRO_M SIRO_W SOURYO SYOU_M SYOU_W "
              "TOKI_M TOKI_W WAJU_M WAJU_W ZARUMOU"},
};

// The steel giant has a sheet for each pair of these sequences.
enum { FIRST_IRON_SEQUENCE = 230 };
static const char *const iron_sheets[] = {"IRON5", "IRON4", "IRON2", "IRON3"};

static const char *stem_of(trw_task *task, const trw_node *node)
{
    return trw_stem(task, trw_node_name(node));
}

// One that was copied away from its folder finds the rest through --with.
static const trw_node *find(trw_task *task, const trw_node *node, const char *stem,
                            const char *extension)
{
    const char *name = trw_format_text(task, "%s.%s", stem, extension);
    const trw_node *found = trw_find_nearby(task, node, name);
    return found ? found : trw_find_nearby(task, node, trw_format_text(task, "BATTLE/%s", name));
}

const trw_node *trw_fft_owner_of_poses(trw_task *task, const trw_node *sp2)
{
    const char *stem = stem_of(task, sp2);
    return find(task, sp2,
                trw_glob_matches("IRON?", stem) ? "TETSU"
                : trw_glob_matches("BIBU?", stem)
                    ? "BIBUROS"
                    : trw_copy_text(task, stem, strlen(stem) - (*stem != 0)),
                "SPR");
}

const trw_node *trw_fft_poses_for(trw_task *task, const trw_node *spr, size_t sequence)
{
    const char *stem = stem_of(task, spr);
    if (trw_same_ignoring_case(stem, "TETSU")) {
        size_t pair = (sequence - FIRST_IRON_SEQUENCE) / 2;
        return pair < TRW_COUNT(iron_sheets) ? find(task, spr, iron_sheets[pair], "SP2") : NULL;
    }
    stem = trw_same_ignoring_case(stem, "BIBUROS") ? "BIBU" : stem;
    return find(task, spr, trw_format_text(task, "%s2", stem), "SP2");
}

static const char *kind_of(trw_task *task, const trw_node *spr)
{
    const char *stem = stem_of(task, spr);
    for (size_t i = 0; i < TRW_COUNT(kinds); i++) {
        if (trw_is_listed(stem, kinds[i].sprites))
            return kinds[i].kind;
    }
    return "TYPE1";
}

const trw_node *trw_fft_sequences_for(trw_task *task, const trw_node *spr)
{
    const char *kind = kind_of(task, spr);
    // The game loads TYPE3.SEQ for the frames of TYPE2.SHP.
    const trw_node *third = strcmp(kind, "TYPE2") == 0 ? find(task, spr, "TYPE3", "SEQ") : NULL;
    return third ? third : find(task, spr, kind, "SEQ");
}

const trw_node *trw_fft_frames_for(trw_task *task, const trw_node *spr)
{
    const trw_node *node = find(task, spr, kind_of(task, spr), "SHP");
    if (!node)
        trw_warn(task,
                 "its frames need %s.SHP, which was not found; --with PATH says where to look",
                 kind_of(task, spr));
    return node;
}
