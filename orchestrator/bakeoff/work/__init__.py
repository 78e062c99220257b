"""What a run can be asked to do. Each folder is one kind of work; `kinds.py` lists them."""
