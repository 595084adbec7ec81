/* mfir/container/document.h: the sections that hold one msgpack map: properties, dictionaries,
 * the declaration of a table, and a source's facts. Readers ignore keys that they do not know. */
#ifndef LP_MFIR_CONTAINER_DOCUMENT_H
#define LP_MFIR_CONTAINER_DOCUMENT_H
#include "base/names.h"
#include "mfir/container/chunk.h"
#include <msgpack.h>

msgpack_packer lp_packer_into(lp_bytes *bytes);
void lp_pack_text(msgpack_packer *packer, const char *text); /* NULL becomes nil. */
/* Each packs one key and its value. */
void lp_pack_text_field(msgpack_packer *packer, const char *key, const char *text);
void lp_pack_number_field(msgpack_packer *packer, const char *key, int64_t number);
void lp_pack_names_field(msgpack_packer *packer, const char *key, const lp_names *names,
                         size_t first);

/* Asking for what is absent, or of another type, gives an empty value and sets `malformed`. */
typedef struct {
    const msgpack_object *root;
    bool malformed;
    msgpack_unpacked unpacked;
} lp_document;

typedef void lp_document_visitor(lp_document *document, void *context);
/* Gives the first section of the chunk in hand to `visit`, and fails if it was malformed. */
lp_status lp_read_document(lp_chunk_reader *reader, lp_document_visitor *visit, void *context,
                           lp_error *err);

const msgpack_object *lp_document_field(const msgpack_object *map, const char *key); /* Or NULL. */
/* A text lasts until the visitor returns. */
const char *lp_document_text(lp_document *document, const msgpack_object *value);
int64_t lp_document_number(lp_document *document, const msgpack_object *value, int64_t least,
                           int64_t most);
msgpack_object_array lp_document_list(lp_document *document, const msgpack_object *value);
void lp_document_add_names(lp_document *document, const msgpack_object *value, lp_names *names);
#endif
