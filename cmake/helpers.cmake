# lp_link(TARGET [USES library...] [PACKAGES pkg-config-name...])
function(lp_link target)
  cmake_parse_arguments(ARG "" "" "USES;PACKAGES" ${ARGN})
  foreach(package ${ARG_PACKAGES})
    if(NOT TARGET PkgConfig::${package})
      pkg_check_modules(${package} REQUIRED QUIET IMPORTED_TARGET GLOBAL ${package})
    endif()
    list(APPEND ARG_USES PkgConfig::${package})
  endforeach()
  target_link_libraries(${target} PUBLIC ${ARG_USES})
endfunction()

# lp_library(NAME [FOLDERS subfolder...] [USES library...] [PACKAGES pkg-config-name...])
# A static library of every C and assembly file in this folder and the named subfolders.
function(lp_library name)
  cmake_parse_arguments(ARG "" "" "FOLDERS;USES;PACKAGES" ${ARGN})
  set(patterns *.c *.S)
  foreach(folder ${ARG_FOLDERS})
    list(APPEND patterns ${folder}/*.c ${folder}/*.S)
  endforeach()
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  add_library(${name} STATIC ${sources})
  lp_link(${name} USES ${ARG_USES} PACKAGES ${ARG_PACKAGES})
endfunction()

# lp_embed(TARGET SYMBOL FILE...) builds files into TARGET, as the array `const lp_embedded
# SYMBOL[]` of base/embedded.h.
function(lp_embed target symbol)
  set(blobs "")
  set(rows "")
  set(index 0)
  foreach(path ${ARGN})
    get_filename_component(path ${path} ABSOLUTE)
    get_filename_component(name ${path} NAME)
    set(label ${symbol}_${index})
    string(APPEND blobs "__asm__(\".pushsection .rodata\\n${label}: .incbin \\\"${path}\\\"\\n"
      ".byte 0\\n.popsection\");\nextern const char ${label}[] "
      "__attribute__((visibility(\"hidden\")));\n")
    # The digest changes the generated file with the embedded one, so compiler caches notice.
    file(MD5 ${path} digest)
    string(APPEND rows "    {\"${name}\", ${label}, \"${digest}\"},\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    math(EXPR index "${index} + 1")
  endforeach()
  set(generated ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c)
  file(CONFIGURE OUTPUT ${generated} @ONLY CONTENT
    "#include \"base/embedded.h\"\n@blobs@const lp_embedded @symbol@[] = {\n@rows@    {0}};\n")
  target_sources(${target} PRIVATE ${generated})
endfunction()

# lp_test_folder(OUT) gives "engine_why" in tests/engine/why.
function(lp_test_folder out)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR}/tests ${CMAKE_CURRENT_SOURCE_DIR})
  string(REPLACE / _ folder ${folder})
  set(${out} ${folder} PARENT_SCOPE)
endfunction()

# lp_add_test(NAME COMMAND...). The time limit is for hangs, and leaves room for a busy machine.
function(lp_add_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  # Tests compare runs with each other. Those of the default, real entropy, unset this.
  set_tests_properties(${name} PROPERTIES TIMEOUT 600
    ENVIRONMENT_MODIFICATION LONGPOLE_REPEATABLE=set:1)
  if(name IN_LIST LP_LONG_TESTS)
    set_tests_properties(${name} PROPERTIES COST 1)
  endif()
endfunction()

# lp_tests([USES library...] [PACKAGES pkg-config-name...])
# One cmocka program for each test_*.c in this folder. Its other C files are shared by them.
function(lp_tests)
  cmake_parse_arguments(ARG "" "" "USES;PACKAGES" ${ARGN})
  lp_test_folder(folder)
  file(GLOB tests CONFIGURE_DEPENDS test_*.c)
  file(GLOB shared CONFIGURE_DEPENDS *.c)
  list(REMOVE_ITEM shared ${tests})
  if(shared)
    add_library(${folder}_support STATIC ${shared})
    lp_link(${folder}_support USES lp_test_support ${ARG_USES} PACKAGES ${ARG_PACKAGES})
    list(PREPEND ARG_USES ${folder}_support)
  endif()
  foreach(source ${tests})
    get_filename_component(name ${source} NAME_WE)
    string(REGEX REPLACE "^test_" "${folder}_" name ${name})
    add_executable(test_${name} ${source})
    lp_link(test_${name} USES lp_test_support ${ARG_USES} PACKAGES ${ARG_PACKAGES})
    lp_add_test(${name} test_${name})
  endforeach()
endfunction()

# lp_python_tests() does the same for each test_*.py, which gets the build folder in LONGPOLE_BUILD.
function(lp_python_tests)
  find_package(Python3 3.11 REQUIRED)
  lp_test_folder(folder)
  file(GLOB tests CONFIGURE_DEPENDS test_*.py)
  # A program that links a sanitized library needs the sanitizers too.
  set(flags $<$<BOOL:${LONGPOLE_SANITIZE}>:-fsanitize=address$<COMMA>undefined>)
  foreach(source ${tests})
    get_filename_component(name ${source} NAME_WE)
    string(REGEX REPLACE "^test_" "${folder}_" name ${name})
    lp_add_test(${name} ${Python3_EXECUTABLE} -B ${source})
    set_tests_properties(${name} PROPERTIES
      ENVIRONMENT "LONGPOLE_BUILD=${PROJECT_BINARY_DIR};LONGPOLE_CLIENT_FLAGS=${flags}")
  endforeach()
endfunction()
