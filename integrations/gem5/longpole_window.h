/* The instructions in flight, in order of their rising `id`. Every probe looks one up, so this is a
 * ring that allocates nothing once it has grown. */
#pragma once
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace longpole
{
template <typename Entry> class window
{
    std::vector<Entry> ring = std::vector<Entry>(1);
    size_t first = 0, count = 0, mask = 0;

  public:
    size_t size() const
    {
        return count;
    }

    Entry &operator[](size_t index)
    {
        return ring[(first + index) & mask];
    }

    /* Pointers to the others last until the next call of this. */
    Entry &add()
    {
        if (count > mask) {
            std::vector<Entry> larger(2 * count);
            for (size_t i = 0; i < count; i++) larger[i] = std::move((*this)[i]);
            ring = std::move(larger);
            first = 0;
            mask = ring.size() - 1;
        }
        return (*this)[count++];
    }

    void drop_oldest()
    {
        (*this)[0] = {};
        first++, count--;
    }

    void drop_from(size_t index)
    {
        while (count > index) (*this)[--count] = {};
    }

    /* Ids are consecutive but where a squash left a gap, so counting from one end usually finds it.
     */
    Entry *find(uint64_t id)
    {
        if (!count || id < (*this)[0].id || id > (*this)[count - 1].id) return nullptr;
        const uint64_t from_oldest = id - (*this)[0].id, from_youngest = (*this)[count - 1].id - id;
        if (from_oldest < count && (*this)[from_oldest].id == id) return &(*this)[from_oldest];
        size_t index = from_youngest < count ? count - 1 - from_youngest : 0;
        while ((*this)[index].id < id) index++;
        return (*this)[index].id == id ? &(*this)[index] : nullptr;
    }
};
} // namespace longpole
