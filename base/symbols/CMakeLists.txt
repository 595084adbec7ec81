lp_library(lp_symbols USES lp_base iberty PACKAGES libdw libelf libzstd zlib)
