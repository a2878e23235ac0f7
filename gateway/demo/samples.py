"""The products and orders that each sample store starts with."""

import random
from datetime import UTC, datetime, timedelta

from gateway.demo.records import Record, Records

# name, category, description, price in cents
PRODUCTS = {
    "coffee": [
        ("Cerrado beans, 250 g", "Beans", "A medium roast with notes of cocoa.", 4290),
        ("Mantiqueira beans, 250 g", "Beans", "A light roast with notes of citrus.", 5490),
        ("Decaf beans, 250 g", "Beans", "A dark roast, decaffeinated with water.", 4690),
        ("Hand grinder", "Equipment", "Steel burrs with 24 settings.", 28900),
        ("Gooseneck kettle", "Equipment", "One litre, for any hob.", 19900),
        ("Paper filters, 100", "Supplies", "Unbleached, size 2.", 1890),
    ],
    "books": [
        ("Atlas of Rivers", "Reference", "Hardback, with 80 maps.", 12990),
        ("Bread at Home", "Cooking", "Forty recipes for a small oven.", 7490),
        ("Birds of the Coast", "Nature", "A pocket field guide.", 5990),
        ("Dotted notebook", "Stationery", "A5, 160 pages.", 3490),
    ],
}
_BLENDS = ("Breakfast", "Espresso", "Harvest", "Highland", "House", "Midnight", "Orchard", "Sunrise")
PRODUCTS["coffee"] += [
    (f"{blend} blend, {weight}", "Blends", "Ground to order.", amount + 200 * number)
    for number, blend in enumerate(_BLENDS)
    for weight, amount in (("250 g", 3000), ("500 g", 5500), ("1 kg", 9500))
]
_CITIES = ("São Paulo", "Recife", "Curitiba", "Belém")
_ORDERS = 12


def fill(records: Records) -> None:
    """Adds the sample records to a store, unless it already has products."""
    if records.all("product"):
        return
    chance = random.Random(records.store)
    for number, (name, category, description, amount) in enumerate(PRODUCTS[records.store], 1):
        details = {"description": description, "category": category, "tags": [category.lower()], "active": True}
        records.put("product", number, {"id": number, "name": name, **details})
        amounts = {"amount": amount, "listAmount": amount + 1000, "costAmount": amount * 6 // 10}
        records.put("price", number, {"productId": number, **amounts})
        records.put("stock", number, {"productId": number, "quantity": chance.randint(3, 60)})
    for number in range(1, _ORDERS + 1):
        order = _order(number, records, chance)
        records.put("order", order["id"], order)


def _order(number: int, records: Records, chance: random.Random) -> Record:
    items = [
        {
            "productId": product["id"],
            "name": product["name"],
            "quantity": chance.randint(1, 3),
            "amount": records.get("price", product["id"])["amount"],
        }
        for product in chance.sample(records.all("product"), chance.randint(1, 3))
    ]
    placed = datetime.now(UTC) - timedelta(hours=7 * (_ORDERS - number) + 1)
    return {
        "id": 1000 + number,
        "status": "cancelled" if number == 3 else "shipped" if number <= _ORDERS // 2 else "paid",
        "placedAt": f"{placed:%Y-%m-%dT%H:%M:%SZ}",
        "total": sum(item["amount"] * item["quantity"] for item in items),
        "items": items,
        "shopper": {
            "name": f"Shopper {number}",
            "email": f"shopper{number}@{records.store}.example",
            "phone": f"+55 00 0000-{number:04}",
            "street": f"Sample Street, {number}",
            "city": chance.choice(_CITIES),
        },
        "notes": [],
    }
