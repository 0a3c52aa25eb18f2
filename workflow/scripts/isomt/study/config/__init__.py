"""What a user writes. Each file is a section of the config; `loading` reads and checks it."""
