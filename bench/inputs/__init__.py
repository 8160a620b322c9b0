"""What do the benchmarks run on? Real sites, generated ones, and their queries."""
