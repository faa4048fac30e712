"""The flight recorder: a checkpoint of the working tree for each turn, kept in git beside the user's own history."""
