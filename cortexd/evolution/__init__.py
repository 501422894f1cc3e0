"""L4: errors, their fixes, and how often they came."""
