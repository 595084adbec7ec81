"""The parts of bench_silicon.py."""
