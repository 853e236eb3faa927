"""AMLGym, a benchmark of learning domains from traces, in an interpreter of its own."""
