"""What the apps' admin pages are made of."""
