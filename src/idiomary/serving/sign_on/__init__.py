"""Users whom an OpenID Connect provider vouches for. Needs the extra `portal`."""
