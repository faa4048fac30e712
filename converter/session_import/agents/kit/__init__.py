"""The interface that an agent implements, and the parts that several agents share."""
