"""Gets text out of files that are more than text. A parser can crash, hang or eat memory, so it runs in a child."""
