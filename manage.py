#!/usr/bin/env python3
from gateway.cli import main

if __name__ == "__main__":
    main()
