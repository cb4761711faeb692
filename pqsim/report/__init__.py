"""What each command has to say.

A module or folder here turns one command's findings into a `Document`, out of the pieces in `common`. `output` then
shows any document in a terminal, or writes it as a page.
"""
