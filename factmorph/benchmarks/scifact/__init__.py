"""SciFact (Wadden et al., 2020): scientific claims, checked against abstracts."""
