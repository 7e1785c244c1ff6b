"""`bibgraph review`: doubtful links, settled in a browser and saved in the project's own sheets."""
