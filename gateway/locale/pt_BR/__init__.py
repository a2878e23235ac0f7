"""Brazilian Portuguese formats and translations."""
