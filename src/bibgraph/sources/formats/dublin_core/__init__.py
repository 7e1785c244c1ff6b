"""Dublin Core, plain or qualified, from XML or from the columns of a sheet."""
