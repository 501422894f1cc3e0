"""Links memories to the passages of manuals, and to the entities, that they concern."""
