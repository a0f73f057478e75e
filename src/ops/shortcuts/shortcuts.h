/* Vector kernels that each give the bytes of a pattern of nodes in less time.
 *
 * The CPU executor puts them into a finished graph. The plan that OpenCL runs and that a profile's
 * key names is thus free of them, and so is scalar code, which stays their reference. */
#pragma once

#include "graph/graph.h"

/* True if the graph changed; its passes then need placing again. Running out of memory is
 * remembered in the graph. */
bool px_take_shortcuts(PxGraph *graph);
