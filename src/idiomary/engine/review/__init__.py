"""What some code lacks, by the steps that similar places take. `answering` tells the way."""
