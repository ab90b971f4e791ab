"""Print examples in any language with braces, by copying the source and leaving parts of it out."""
