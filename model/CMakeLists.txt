# The scout plans instructions in a guest's process, so this links no GPL library.
lp_library(lp_model USES lp_schema)

file(GLOB tables CONFIGURE_DEPENDS forms/*.txt)
lp_embed(lp_model lp_form_files ${tables})
