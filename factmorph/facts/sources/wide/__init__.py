"""A clean table into facts: naming its rows, and choosing the columns to ask."""
