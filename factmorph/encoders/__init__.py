"""Small local networks that read text: NLI, embeddings, and their tuning."""
