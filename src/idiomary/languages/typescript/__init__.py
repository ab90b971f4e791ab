"""TypeScript and JavaScript, which are one language here because they import each other."""
