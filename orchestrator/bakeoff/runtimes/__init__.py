"""Starting and stopping model servers.

`places/` is where a server runs, whatever it is. `ollama/` is what it is: a `Runtime` for each
place. Another server gets a folder beside that one, and a branch in `choice.py`.
"""
