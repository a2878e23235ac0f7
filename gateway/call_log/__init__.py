"""The call log, its daily totals and how long they are kept."""
