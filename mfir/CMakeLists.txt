find_package(BZip2 REQUIRED)
lp_library(lp_mfir FOLDERS container flows import export
  USES lp_schema BZip2::BZip2 ${CMAKE_DL_LIBS}
  PACKAGES msgpack libzstd libxxhash zlib liblzma sqlite3)
