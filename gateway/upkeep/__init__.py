"""What an operator does to the stored data as a whole."""
