"""What the benchmarks run: upstreams, the two gateways, and their clients."""
