"""What the management API's endpoints are made of."""
