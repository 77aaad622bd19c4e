"""Fine-tuning a classifier of text pairs. Only `examples` and `folders` import without torch."""
