"""The static site and the server. Both take their pages from `contents.Contents`, so a page is the same from either."""
