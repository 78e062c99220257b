"""What these tests look for in a run."""


def warnings(entrant):
    return {each["code"]: f"{each['message']} {each['fix']}" for each in entrant["warnings"]}


def samples(cli):
    """Of a run with one entrant, by case id."""
    return {event.case_id: event.sample for event in cli.events("answered")}
