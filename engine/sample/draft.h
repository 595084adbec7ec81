/* engine/sample/draft.h: writing a sample's folder. The sample is put together in a hidden folder
 * inside it, and an earlier sample stays whole until the new one is. Only what an earlier sample
 * wrote is ever replaced. It holds all that the program read, so it is private to its owner. */
#ifndef LP_ENGINE_SAMPLE_DRAFT_H
#define LP_ENGINE_SAMPLE_DRAFT_H
#include "engine/sample/sample.h"

typedef struct {
    const char *folder;
    char *path;
} lp_sample_draft;

/* Adds the paths of the files that a new sample in `folder` would replace. Fails if one of them is
 * not an earlier sample's. */
lp_status lp_sample_files(const char *folder, lp_names *paths, lp_error *err);

lp_status lp_sample_draft_open(const char *folder, lp_sample_draft *draft, lp_error *err);
/* Writes the sample and moves everything into place. `vectors` may be empty. If another's file has
 * come in the way by now, it fails, and leaves the sample in a new folder inside. */
lp_status lp_sample_draft_commit(lp_sample_draft *draft, const lp_sample *sample,
                                 const lp_block_vectors *vectors, lp_error *err);
void lp_sample_draft_close(lp_sample_draft *draft); /* Accepts a zeroed one. */
#endif
