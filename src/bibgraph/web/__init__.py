"""The static site and the server. Both take their pages from `pages.Pages`, so a page is the same from either."""
