"""What only the weights and data sets of earlier formats need."""
