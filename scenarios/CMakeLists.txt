lp_library(lp_scenarios FOLDERS foreign USES lp_schema PACKAGES jansson)

file(GLOB machines CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/configs/machines/*.ini)
file(GLOB scenarios CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/configs/scenarios/*.ini)
lp_embed(lp_scenarios lp_machine_files ${machines})
lp_embed(lp_scenarios lp_scenario_files ${scenarios})
file(GLOB studies CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/configs/studies/*.ini)
lp_embed(lp_scenarios lp_study_files ${studies})
