lp_library(lp_tracer USES lp_schema PACKAGES msgpack libzstd libxxhash)
