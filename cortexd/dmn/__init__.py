"""The DMN: scheduled maintenance, nightly and weekly."""
