lp_library(lp_base USES m Threads::Threads PACKAGES inih)
add_subdirectory(igraph)
add_subdirectory(symbols)
