"""Words, sentences, dates and amounts, each handled in one place."""
