"""How the lists of several records of one work are united, and where records disagree."""
