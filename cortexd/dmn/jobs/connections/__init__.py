"""Links conversations to what came of them, and memories to the manuals and entities that they concern."""
