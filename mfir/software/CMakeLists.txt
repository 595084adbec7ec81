lp_library(lp_software USES lp_igraph lp_schema)
