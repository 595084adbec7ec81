# These two link no GPL library, so that every guest process can hold a predictor.
add_subdirectory(modules)
add_subdirectory(branch)
lp_library(lp_costs FOLDERS replay USES lp_branch_unit lp_model lp_scenarios lp_schema PACKAGES gsl)
