// Time in the standard library, and after an exception.
#define UNIT 40000
#include "spin.h"
#include <cstring>
#include <map>

static std::map<unsigned, unsigned> table;
static char from[1 << 14], to[1 << 14];

KEPT static void look_up()
{
    for (unsigned i = 0; i < 3000; i++) sink += table.count(i * 2654435761u % 512); // LOOKS UP
}

KEPT static void copy(size_t size)
{
    for (int i = 0; i < 200; i++) memcpy(to, from, size); // COPIES
}

KEPT static void thrower(int depth)
{
    if (depth) thrower(depth - 1);
    if (sink) throw depth;
}

KEPT static void catcher()
{
    try {
        thrower(3);
    } catch (int) {
        sink++;
    }
    spin(1);
    sink++;
}

int main()
{
    for (unsigned i = 0; i < 256; i++) table[2 * i] = i;
    look_up();
    copy(2000);
    catcher();
    return to[sink % sizeof to];
}
