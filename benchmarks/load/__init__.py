"""What benchmarks/throughput.py runs: nginx as the upstream, the two gateways, and wrk."""
