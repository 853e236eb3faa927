"""What `hwm collect` writes: demonstrations, trials and exports."""
