"""A session as a file: JSON that can be imported again, or a Markdown or HTML page to read."""
