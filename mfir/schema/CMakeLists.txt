lp_library(lp_schema USES lp_base)
