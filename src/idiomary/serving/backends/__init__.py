"""What a server plugs into its engine in a cluster, and what it does while one of them is down."""
