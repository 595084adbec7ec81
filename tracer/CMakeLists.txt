lp_library(lp_tracer USES lp_schema PACKAGES msgpack libzstd libxxhash)

# libmicrotracer.so is for other simulators. Nothing beneath it is under the GPL.
add_library(microtracer SHARED $<TARGET_OBJECTS:lp_tracer>)
target_link_libraries(microtracer PRIVATE $<TARGET_PROPERTY:lp_tracer,LINK_LIBRARIES>)
target_link_options(microtracer PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed)
set_target_properties(microtracer PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
