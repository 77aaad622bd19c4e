"""A sheet into clean tables: their headers, their rows, and each value with its unit."""
