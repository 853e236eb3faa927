"""Building the shapes of unknown bodies from looks, and following them."""
