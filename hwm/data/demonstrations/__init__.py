"""Recording and labelling what a predictor learns from."""
