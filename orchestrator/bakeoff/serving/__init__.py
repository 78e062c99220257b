"""What all work needs while a run goes on: a model on its server, the journal and the machine."""
