"""How far an app attempts what its prompt asks, with no model. docs/rewards.md gives the rules."""
