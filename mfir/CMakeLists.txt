find_package(BZip2 REQUIRED)
lp_library(lp_mfir FOLDERS compiler container flows import import/assembly import/text export timed timed/scan
  USES lp_schema lp_software lp_symbols BZip2::BZip2 ${CMAKE_DL_LIBS}
  PACKAGES msgpack libzstd libxxhash zlib liblzma sqlite3)

file(GLOB domains CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/configs/domains/*.ini)
lp_embed(lp_mfir lp_domain_files ${domains})

# Optional, and loaded only by `export --to parquet`. -DCMAKE_PREFIX_PATH=DIR finds a conda one.
find_library(LONGPOLE_DUCKDB duckdb DOC "DuckDB's shared library, for Parquet export")
set_source_files_properties(export/duckdb.c PROPERTIES COMPILE_DEFINITIONS
  LP_DUCKDB_PATH="$<$<BOOL:${LONGPOLE_DUCKDB}>:${LONGPOLE_DUCKDB}>")
