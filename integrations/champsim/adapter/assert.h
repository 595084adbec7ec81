/* Stands in for <assert.h>, so that a module's failed assertion can be caught by its adapter and
 * need not end every other scenario. Like the original, it may be included again and again. */
#ifndef LONGPOLE_FAILED_ASSERTION
#define LONGPOLE_FAILED_ASSERTION
#include <exception>

struct failed_assertion : std::exception {
    const char *text, *file;
    int line;

    failed_assertion(const char *condition, const char *in, int at)
        : text{condition}, file{in}, line{at}
    {
    }

    const char *what() const noexcept override
    {
        return text;
    }
};
#endif

#undef assert
#ifdef NDEBUG
#define assert(...) static_cast<void>(0)
#else
#define assert(...) \
    (static_cast<bool>(__VA_ARGS__) \
         ? void() \
         : throw failed_assertion{"assert(" #__VA_ARGS__ ") failed", __FILE__, __LINE__})
#endif
