"""Export and import. docs/export.md describes the formats."""
