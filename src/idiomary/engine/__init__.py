"""The use cases, each written once, whatever interface calls them."""
