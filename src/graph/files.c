#include "graph/files.h"

#include "graph/file_store.h"

pxl_status px_graph_file(PxGraph *graph, const char *path, size_t most_bytes, PxTable *contents) {
    return px_store_bytes(graph->files, graph->arena, path, most_bytes, contents);
}

pxl_status px_graph_still(PxGraph *graph, const char *path, const pxl_frame **still) {
    return px_graph_still_as(graph, path, PXL_FORMAT_NONE, still);
}

pxl_status px_graph_still_as(PxGraph *graph, const char *path, pxl_format format,
                             const pxl_frame **still) {
    return px_store_still(graph->files, graph->arena, path, format, still);
}

pxl_status px_graph_derive(PxGraph *graph, const char *path, const PxDerivation *derivation,
                           const void **data) {
    return px_store_derive(graph->files, graph->arena, path, derivation, data);
}
