lp_library(lp_igraph USES lp_base PACKAGES igraph)
