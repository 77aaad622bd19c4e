"""HaluEval (Li et al., 2023): making hallucinated samples, and recognising them."""
