#include "scan/mesh/search/ranking.h"

#include "scan/mesh/weights.h"

void trw_insert_ranked(trw_scored_reading *items, unsigned *count, unsigned most,
                       const trw_scored_reading *candidate)
{
    unsigned place = 0;
    while (place < *count && items[place].total >= candidate->total)
        place++;
    if (place == most)
        return;
    *count = TRW_MIN(*count + 1, most);
    memmove(items + place + 1, items + place, (*count - place - 1) * sizeof *items);
    items[place] = *candidate;
}

void trw_rank_reading(trw_search *search, trw_scored_reading *candidate)
{
    trw_sample *sample = search->sample;
    candidate->total = -INFINITY;
    if (!trw_read_sample_entries(sample, &candidate->reading))
        return;
    candidate->score = trw_score_sample(sample);
    if (candidate->score.triangle_count == 0)
        return;
    // Whatever the surface, a reading that fits more batches is the better for it.
    float evidence =
        candidate->evidence +
        trw_evidence_of_being_usual(search->usual, sample->batches->batch, &candidate->reading);
    float surface_score =
        candidate->score.quality + candidate->prior + evidence / (float)sample->row_count;
    // Even lone triangles are a third as many as their points.
    float density = (float)candidate->score.triangle_count /
                    ((float)sample->point_count * candidate->score.fit);
    surface_score -= SPARSE_SURFACE * TRW_MAX(MIN_DENSITY - density, 0);
    candidate->total = candidate->score.fit * TRW_MAX(surface_score + FIT_WEIGHT, 0) +
                       TRW_MIN(surface_score + FIT_WEIGHT, 0);
    trw_insert_ranked(search->best, &search->count, TRW_KEPT_READINGS, candidate);
}

bool trw_is_settled(const trw_search *search)
{
    const trw_scored_reading *best = search->best;
    return search->sample->version >= 2 && search->count > 0 && best->score.fit > 0.95F &&
           best->score.quality >= SETTLED_QUALITY && best->prior > CLEAR_PRIOR;
}
