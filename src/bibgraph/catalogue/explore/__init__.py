"""The index behind the Explore page: small files that a browser fetches only as it needs them."""
