"""The configuration file that `portaria apply` reads and `portaria export` writes."""
