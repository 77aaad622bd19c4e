"""Whether a run may pass: baselines, the tests, confirming a break, limits and ranking."""
