# Benchmarks. They are built with the tests, and never run by them.
