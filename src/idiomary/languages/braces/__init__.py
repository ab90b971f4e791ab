"""What Java, TypeScript and Go share. It is no language itself."""
