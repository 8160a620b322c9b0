"""Benchmarks that run Scova beside its peers; see `python -m bench --help`."""
