"""What agents have learned and were told, gathered for the portal: by project, by conversation, and by week."""
