"""From a configuration to planned samples, and each sample through its stages. Nothing here needs Ray."""
