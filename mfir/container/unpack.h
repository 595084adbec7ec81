/* mfir/container/unpack.h: MessagePack from a file that may be damaged. */
#ifndef LP_MFIR_CONTAINER_UNPACK_H
#define LP_MFIR_CONTAINER_UNPACK_H
#include <msgpack.h>
#include <stdbool.h>

/* Unpacks the first object. The library allocates whatever a list's head claims, so this first
 * checks that the bytes hold that many items. */
bool lp_unpack(const uint8_t *bytes, size_t size, msgpack_unpacked *into);
#endif
