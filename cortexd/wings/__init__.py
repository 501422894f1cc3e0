"""Wings as the user sees them: listing, renaming and merging, and which of them are one project."""
