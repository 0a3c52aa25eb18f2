"""The installed package itself: where it lies, what its files declare, and their digests."""
