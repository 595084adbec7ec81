#include "mfir/container/document.h"
#include "mfir/container/unpack.h"

static int append(void *bytes, const char *data, size_t size)
{
    lp_bytes_add(bytes, data, size);
    return 0;
}

msgpack_packer lp_packer_into(lp_bytes *bytes)
{
    return (msgpack_packer){.data = bytes, .callback = append};
}

void lp_pack_text(msgpack_packer *packer, const char *text)
{
    if (text)
        msgpack_pack_str_with_body(packer, text, strlen(text));
    else
        msgpack_pack_nil(packer);
}

void lp_pack_text_field(msgpack_packer *packer, const char *key, const char *text)
{
    lp_pack_text(packer, key);
    lp_pack_text(packer, text);
}

void lp_pack_number_field(msgpack_packer *packer, const char *key, int64_t number)
{
    lp_pack_text(packer, key);
    msgpack_pack_int64(packer, number);
}

void lp_pack_names_field(msgpack_packer *packer, const char *key, const lp_names *names,
                         size_t first)
{
    lp_pack_text(packer, key);
    msgpack_pack_array(packer, names->texts.count - first);
    for (size_t i = first; i < names->texts.count; i++) lp_pack_text(packer, names->texts.items[i]);
}

lp_status lp_read_document(lp_chunk_reader *reader, lp_document_visitor *visit, void *context,
                           lp_error *err)
{
    lp_bytes bytes = {0};
    lp_document document = {.root = &document.unpacked.data};
    lp_status status = lp_chunk_read_section(reader, 0, &bytes, err);
    if (status == LP_OK) {
        document.malformed = !lp_unpack(bytes.data, bytes.size, &document.unpacked) ||
                             document.root->type != MSGPACK_OBJECT_MAP;
        if (!document.malformed) visit(&document, context);
        if (document.malformed) status = lp_chunk_damaged(reader, "a description is invalid", err);
    }
    msgpack_unpacked_destroy(&document.unpacked);
    free(bytes.data);
    return status;
}

const msgpack_object *lp_document_field(const msgpack_object *map, const char *key)
{
    if (map->type != MSGPACK_OBJECT_MAP) return NULL;
    for (uint32_t i = 0; i < map->via.map.size; i++) {
        const msgpack_object_kv *field = &map->via.map.ptr[i];
        if (field->key.type == MSGPACK_OBJECT_STR && field->key.via.str.size == strlen(key) &&
            memcmp(field->key.via.str.ptr, key, strlen(key)) == 0)
            return field->val.type == MSGPACK_OBJECT_NIL ? NULL : &field->val;
    }
    return NULL;
}

static bool expect(lp_document *document, bool condition)
{
    document->malformed |= !condition;
    return condition;
}

const char *lp_document_text(lp_document *document, const msgpack_object *value)
{
    if (!expect(document, value && value->type == MSGPACK_OBJECT_STR)) return "";
    size_t size = value->via.str.size;
    char *text = msgpack_zone_malloc(document->unpacked.zone, size + 1);
    if (!text) lp_out_of_memory(size);
    if (size) memcpy(text, value->via.str.ptr, size);
    text[size] = '\0';
    return text;
}

int64_t lp_document_number(lp_document *document, const msgpack_object *value, int64_t least,
                           int64_t most)
{
    bool is_number = value && (value->type == MSGPACK_OBJECT_POSITIVE_INTEGER ||
                               value->type == MSGPACK_OBJECT_NEGATIVE_INTEGER);
    return expect(document, is_number && value->via.i64 >= least && value->via.i64 <= most)
               ? value->via.i64
               : least;
}

msgpack_object_array lp_document_list(lp_document *document, const msgpack_object *value)
{
    return expect(document, value && value->type == MSGPACK_OBJECT_ARRAY)
               ? value->via.array
               : (msgpack_object_array){0};
}

void lp_document_add_names(lp_document *document, const msgpack_object *value, lp_names *names)
{
    msgpack_object_array list = lp_document_list(document, value);
    for (uint32_t i = 0; i < list.size; i++)
        lp_names_number(names, lp_document_text(document, &list.ptr[i]));
}
