lp_library(lp_branch_unit USES lp_modules)
