"""The steps that some code lacks and similar places take, which `like` shows. `answering` tells the way."""
