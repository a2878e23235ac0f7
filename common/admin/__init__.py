"""The base classes and helpers of the apps' admin pages."""
