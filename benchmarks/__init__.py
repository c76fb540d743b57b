"""Timings beside the peers. Run `python -m benchmarks [NAME...]` on a quiet machine."""
