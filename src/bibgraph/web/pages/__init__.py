"""What each page shows, for both the static site and the server."""
