"""Cleans up what was stored before store format 7, under weaker rules for secrets, speakers and fixes."""
