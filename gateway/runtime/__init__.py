"""A running pipeline, and the way into it from code that is not asynchronous."""
