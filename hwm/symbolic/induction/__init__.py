"""Learning a domain from traces of states and steps. docs/learning-a-domain.md describes the method."""
