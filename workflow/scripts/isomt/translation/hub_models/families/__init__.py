"""Each file declares a `HubFamily`."""
