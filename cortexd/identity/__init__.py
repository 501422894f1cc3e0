"""L1: the instruction files that an agent always loads. The user owns them."""
