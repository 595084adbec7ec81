/* mfir/source_files.h: the checksums of a program's source files, which a recording holds so that a
 * file can be shown to be its source. They are made only while a program runs, and never on the
 * word of an input, which could then learn of any file. */
#ifndef LP_MFIR_SOURCE_FILES_H
#define LP_MFIR_SOURCE_FILES_H
#include "mfir/file.h"
#include "mfir/writer.h"

typedef struct {
    char *target; /* Its path, with every link followed. */
    char *text; /* NULL unless it is a regular file, named like source code, that could be read. */
    char *note; /* CHECKSUM PATH, with the path as the code names it. */
} lp_source_file;

lp_source_file lp_source_file_load(const char *path);
void lp_source_file_release(lp_source_file *file);

/* Notes the checksums of the files that a live program's code names. */
void lp_note_sources(lp_mfir_writer *writer, const lp_code *code);
/* For a recording that is made from another. */
void lp_copy_source_notes(lp_mfir_writer *writer, const lp_mfir_file *from);
#endif
