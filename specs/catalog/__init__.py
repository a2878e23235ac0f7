"""An API's serving tools in memory, and the selectors that name them."""
