"""Drawing short facts from prose with a model, and keeping only those that pass the checks."""
