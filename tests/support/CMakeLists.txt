lp_library(lp_test_support USES lp_schema PACKAGES cmocka jansson)
target_compile_definitions(lp_test_support PUBLIC
  LP_SOURCE_DIR="${PROJECT_SOURCE_DIR}" LP_BUILD_DIR="${PROJECT_BINARY_DIR}")
