from bakeoff.serving.live import Live


def test_no_time_left_is_given_while_a_model_is_being_timed():
    live = Live(["first", "second"])
    for label in ("first", "second"):
        live.expect(label, 0, 2)
    live.stage("first", "answering")
    live.advance("first")
    assert live.drain()[-1].seconds_left is not None
    live.stage("second", "probing")
    assert live.drain()[-1].seconds_left is None
