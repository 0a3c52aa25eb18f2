"""Fetching files, mtdata's datasets and hub models into the cache that all studies share."""
