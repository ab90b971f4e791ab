"""Find the places that contain a snippet, or nearly do. `answering` tells the way."""
