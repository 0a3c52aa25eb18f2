"""From each source to pairs in the workflow's own format."""
