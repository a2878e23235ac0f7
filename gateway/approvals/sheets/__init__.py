"""Turns a spreadsheet of prices or stock into the rows of a change set."""
