# Warm state and windows, of a program or of a trace.
lp_library(lp_sample USES lp_schema PACKAGES libzstd libxxhash)
