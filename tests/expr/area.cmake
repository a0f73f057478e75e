target_sources(expr_helpers PRIVATE ${AREA_DIR}/../sensor/samples.c)
