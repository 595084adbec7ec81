/* In a coverage build the linker sends every _exit() here. See cmake/coverage.cmake. */
void __gcov_dump(void);
_Noreturn void __real__exit(int status);
__attribute__((visibility("hidden"))) _Noreturn void __wrap__exit(int status);

_Noreturn void __wrap__exit(int status)
{
    __gcov_dump();
    __real__exit(status);
}
