"""The sample shop and the two stores that `portaria demo` serves."""
