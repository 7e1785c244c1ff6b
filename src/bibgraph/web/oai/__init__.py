"""The OAI-PMH 2.0 provider of `bibgraph serve`."""
