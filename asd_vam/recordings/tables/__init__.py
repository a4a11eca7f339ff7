"""Delimited text and workbooks, read into columns."""
