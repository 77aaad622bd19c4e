"""What HaluEval's tools found, as text and as a page."""
