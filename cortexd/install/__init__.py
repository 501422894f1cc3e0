"""`cortex setup` and `cortex uninstall`: agents, services, and the record that takes them back."""
