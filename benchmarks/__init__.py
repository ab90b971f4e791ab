"""Benchmarks, each run as `python -m benchmarks.NAME`: `prediction` for quality, `speed` for cost."""
