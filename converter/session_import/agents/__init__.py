"""All that is known of each agent, one folder each. `kit` is what they are built from."""
