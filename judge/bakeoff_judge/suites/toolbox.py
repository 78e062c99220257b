"""The made-up tools that the `tools` suite offers."""

from typing import Any

from bakeoff_judge.messages import Function, Tool

Schema = dict[str, Any]


def _typed(kind: str, description: str, **more: object) -> Schema:
    return {"type": kind, "description": description, **more}


def _text(description: str) -> Schema:
    return _typed("string", description)


def _whole(description: str) -> Schema:
    return _typed("integer", description)


def _choice(description: str, options: str) -> Schema:
    return _typed("string", description, enum=options.split())


def _texts(description: str) -> Schema:
    return _typed("array", description, items={"type": "string"})


def _object(optional: str = "", **properties: Schema) -> Schema:
    required = [name for name in properties if name not in optional.split()]
    return {"type": "object", "properties": properties, "required": required}


_DATE, _TIME = _text("As YYYY-MM-DD."), _text("As HH:MM, on the 24-hour clock.")
_CITY, _ROOM = _text("The city's name in English."), _choice("The room.", "kitchen bedroom hall")
_ORDER, _SKU = _text("Such as A-1001."), _text("The product's code, such as PX-10.")
_CURRENCY = _text("A three-letter ISO code.")

_DESCRIBED: dict[str, tuple[str, Schema]] = {
    "current_weather": ("The weather in a city right now.", _object(city=_CITY)),
    "weather_forecast": (
        "The weather that is expected in a city over the coming days.",
        _object(city=_CITY, days=_whole("How many days ahead, from 1 to 14.")),
    ),
    "convert_currency": (
        "Converts an amount of money at today's rate.",
        _object(
            amount=_typed("number", "In the source currency."), source=_CURRENCY, target=_CURRENCY
        ),
    ),
    "set_timer": ("Starts a countdown.", _object(seconds=_whole("Its length in seconds."))),
    "set_alarm": ("Rings at a time of day.", _object(time=_TIME)),
    "set_light": (
        "Turns the light in one room on or off.",
        _object(room=_ROOM, on=_typed("boolean", "True for on, false for off.")),
    ),
    "set_thermostat": (
        "Sets the heating in one room.",
        _object(room=_ROOM, celsius=_typed("number", "The temperature in degrees Celsius.")),
    ),
    "create_event": (
        "Adds an event to the user's calendar.",
        _object(
            title=_text("A short name."), date=_DATE, start=_TIME, minutes=_whole("Its length.")
        ),
    ),
    "list_events": ("Lists the events of one day, with their ids.", _object(date=_DATE)),
    "cancel_event": ("Removes an event.", _object(event_id=_text("From list_events."))),
    "find_contact": (
        "Looks up a person's email address and phone number.",
        _object(name=_text("The person's name.")),
    ),
    "send_email": (
        "Sends one email.",
        _object(
            "cc",
            to=_texts("Email addresses."),
            cc=_texts("Email addresses that get a copy."),
            subject=_text("The subject line."),
            body=_text("The message."),
        ),
    ),
    "send_sms": (
        "Sends a text message to a phone.",
        _object(phone=_text("Digits only, with a leading +."), message=_text("The text.")),
    ),
    "get_order": ("An order's status, total and tracking number.", _object(order_id=_ORDER)),
    "find_orders": (
        "Lists a customer's orders, with their ids.",
        _object(email=_text("The customer's email address.")),
    ),
    "cancel_order": ("Cancels an order that has not been shipped.", _object(order_id=_ORDER)),
    "refund_order": (
        "Pays money back for an order that has been delivered.",
        _object(order_id=_ORDER, cents=_whole("The amount in cents.")),
    ),
    "track_parcel": (
        "Where a parcel is now.",
        _object(tracking_number=_text("The carrier's number, which is not the order's id.")),
    ),
    "check_stock": ("How many of a product are in the warehouse.", _object(sku=_SKU)),
    "place_order": (
        "Orders products from the supplier, all in one order.",
        _object(
            items=_typed(
                "array",
                "One for each product.",
                items=_object(sku=_SKU, quantity=_whole("How many.")),
            )
        ),
    ),
    "search_products": (
        "Searches the catalogue. Give only the filters that the user asks for.",
        _object(
            "max_price sort",
            category=_choice("The kind of product.", "laptops monitors keyboards"),
            max_price=_typed("number", "In dollars."),
            sort=_choice("The order of the results.", "price_ascending price_descending rating"),
        ),
    ),
    "create_ticket": (
        "Opens a ticket for a team.",
        _object(
            summary=_text("The problem in one line."),
            team=_choice("Who should handle it.", "billing network security facilities"),
            priority=_whole("1 is the most urgent and 4 the least."),
        ),
    ),
    "update_address": (
        "Changes where an order is delivered.",
        _object(
            order_id=_ORDER,
            address=_object(
                street=_text("With the house number."),
                city=_text("The town or city."),
                postcode=_text("As written."),
            )
            | {"description": "The new address."},
        ),
    ),
    "search_trains": (
        "Finds trains between two cities.",
        _object(origin=_CITY, destination=_CITY, date=_DATE),
    ),
    "search_flights": (
        "Finds flights between two airports.",
        _object(origin=_text("An IATA code."), destination=_text("An IATA code."), date=_DATE),
    ),
    "book_train": ("Books a seat on a train.", _object(train_id=_text("From search_trains."))),
    "read_file": ("The text of one file.", _object(path=_text("The file's full path."))),
    "list_folder": ("The names in a folder.", _object(path=_text("The folder's full path."))),
    "write_file": (
        "Writes a file, replacing what it held.",
        _object(path=_text("The file's full path."), text=_text("Exactly what it is to hold.")),
    ),
    "delete_file": ("Deletes one file for good.", _object(path=_text("The file's full path."))),
    "service_status": ("Whether a service is up.", _object(service=_text("Its name."))),
    "restart_service": (
        "Stops a service and starts it again.",
        _object(service=_text("Its name.")),
    ),
}

TOOLS = {
    name: Tool(function=Function(name=name, description=description, parameters=parameters))
    for name, (description, parameters) in _DESCRIBED.items()
}
