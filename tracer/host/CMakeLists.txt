lp_library(lp_host USES lp_symbols PACKAGES libdw libelf jansson)
file(GLOB components CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/configs/components/*.ini)
lp_embed(lp_host lp_component_files ${components})
