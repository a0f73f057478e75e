/* Gives a request the store of the files that its stages name. The store travels in the options,
 * so every plan that is made from a copy of them sees the same contents. */
#pragma once

#include "graph/file_store.h"
#include "plan/parser.h"

/* Leaves the options pointing to a store, the one that they had or a new one, and no longer to the
 * caller's memory. Release `options->file_store` afterwards, whether or not this succeeds. */
pxl_status px_use_store(pxl_pipeline_options *options);

/* Reads the files that the chain names. They stay in the store while `holder` has them. */
pxl_status px_hold_files(const pxl_pipeline_options *options, const PxChain *chain,
                         PxArena *holder);

/* Both steps, for a call that plans `stages` several times. The store too lasts while `holder` has
 * it. Text that does not parse is left for the planner to refuse. */
pxl_status px_use_store_for(pxl_pipeline_options *options, const char *stages, PxArena *holder);
