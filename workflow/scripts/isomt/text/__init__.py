"""Text as people bring it: compression, archives, encodings, lines, tables and rows."""
