"""Facts, each with the period in which it holds: `cortex kg`."""
