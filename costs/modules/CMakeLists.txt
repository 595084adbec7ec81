lp_library(lp_modules USES lp_base m ${CMAKE_DL_LIBS})
