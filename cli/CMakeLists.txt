# Everything but main() is a library, so that tests can call it.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.c)
add_library(lp_cli STATIC ${sources})
lp_link(lp_cli USES lp_engine PACKAGES jansson ncursesw readline)
file(GLOB page_files CONFIGURE_DEPENDS html/*.html html/*.css html/*.js)
lp_embed(lp_cli lp_page_files ${page_files})
lp_embed(lp_cli lp_manual_files manual/opening.man manual/closing.man manual/completion.bash)

add_executable(longpole main.c)
target_compile_definitions(longpole PRIVATE LP_VERSION="${PROJECT_VERSION}")
target_link_libraries(longpole PRIVATE lp_cli)
set_target_properties(longpole PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
