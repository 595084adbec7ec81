lp_library(lp_modules USES lp_base ${CMAKE_DL_LIBS})
