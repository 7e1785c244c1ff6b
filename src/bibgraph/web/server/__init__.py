"""The server: the site's pages on demand, a SPARQL endpoint, and the stored queries as an API."""
