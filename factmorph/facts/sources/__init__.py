"""Where facts come from: users' tables and documents, and Wikidata's file formats.

`sheets` turns a sheet into clean tables of values, `wide` names their rows and chooses their
columns, and `joins` makes several tables one set of facts. `pages` reads the tables of documents
through the first two, and lays out financial statements itself. A rule about a table's values
belongs in `sheets`.
"""
