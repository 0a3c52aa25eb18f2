"""What the subcommands of `isomt` do. `isomt.cli` parses their arguments."""
