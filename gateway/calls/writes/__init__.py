"""What a write goes through between its checked arguments and its request."""
