"""`cortex forget`: removes drawers with all that was derived from them, and on request erases every copy."""
