"""UniFact: its question sets, the way it asks them, and its layouts for results and training."""
