find_package(BZip2 REQUIRED)
lp_library(lp_mfir FOLDERS compiler container flows import export timed timed/scan
  USES lp_schema BZip2::BZip2 ${CMAKE_DL_LIBS}
  PACKAGES msgpack libzstd libxxhash zlib liblzma sqlite3)

file(GLOB domains CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/configs/domains/*.ini)
lp_embed(lp_mfir lp_domain_files ${domains})
