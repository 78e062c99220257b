"""Each side of the playground works whatever becomes of the other."""

from playwright.sync_api import expect

from tests.support.browser import assert_accessible, button, field, region
from tests.support.scripted import Model


def set_sides(page, api, *sides):
    page.goto(f"{api.url}/playground")
    for side, (url, model) in zip("AB", sides, strict=False):
        field(region(page, f"Side {side}"), "Endpoint").fill(url)
        field(region(page, f"Side {side}"), "Model").fill(model)


def send(page, message):
    field(page, "Message").fill(message)
    button(page, "Send").click()


def test_a_bad_address_fails_only_its_own_side(page, api, scripted, forgive):
    set_sides(page, api, ("http://local host", "wrong"), (scripted.openai_url, "right"))
    send(page, "What is 2+2?")
    expect(field(page, "Reply of wrong").get_by_role("alert")).to_contain_text(
        "Endpoint: write it like http://localhost:11434"
    )
    reply = field(page, "Reply of right")
    expect(reply).to_contain_text("It is 4.")
    field(reply, "As written").check()
    expect(reply).to_contain_text("It is **4**.")
    assert_accessible(page)
    forgive("422")


def test_a_side_that_hangs_does_not_hold_up_the_next_message(page, api, scripted):
    scripted.fail("stall", model="wrong")
    set_sides(page, api, (scripted.openai_url, "right"), (scripted.openai_url, "wrong"))
    send(page, "What is 2+2?")
    send(page, "Why is the sky blue?")
    expect(field(page, "Reply of wrong").first).to_contain_text("Stopped")
    expect(field(page, "Reply of right").last).to_contain_text("Air scatters blue light.")
    expect(field(page, "Reply of wrong").last).to_contain_text("It is painted.")


def test_the_end_of_each_reply_comes_into_view(page, api, scripted):
    scripted.models["long"] = Model(answer="A line.\n\n" * 80 + "The end.", tps=300)
    set_sides(page, api, (scripted.openai_url, "long"), (scripted.openai_url, "right"))
    for turn in range(2):
        send(page, "What is 2+2?")
        expect(field(page, "Reply of long").nth(turn)).to_contain_text("TTFT")
        end = page.get_by_text("The end.").nth(turn)
        expect(end).to_be_in_viewport()
        expect(field(page, "Reply of right").nth(turn)).to_be_in_viewport()
        assert end.bounding_box()["y"] < field(page, "Message").bounding_box()["y"]


def test_a_missing_key_points_to_its_field(page, api, scripted, forgive):
    scripted.key = "sk-secret"
    set_sides(page, api, (scripted.openai_url, "right"))
    button(region(page, "Side A"), "List models").click()
    send(page, "Hello")
    expect(page.get_by_role("alert")).to_contain_text(["fill in “API key”"] * 2)
    forgive("424")
