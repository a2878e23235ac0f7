"""Dates as Brazilian shop systems write them. Django's own spell the month out, which crowds tables."""

DATE_FORMAT = "d/m/Y"
DATETIME_FORMAT = "d/m/Y H:i"
