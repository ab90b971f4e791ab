"""From one real use to the example that shows it."""
