"""From what a user types to the APIs that it means."""
