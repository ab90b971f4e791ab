"""What TypeScript adds to the resolution that all typed languages share."""
