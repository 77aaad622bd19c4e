"""Where facts come from: users' tables and documents, and Wikidata's file formats."""
