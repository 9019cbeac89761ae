"""A small world with two tenants, and ways to use it."""

import tomllib

import anyio

from bidbench.suite.case import Case
from bidbench.suite.extends import merged

SHOP = """
now = 2031-03-04T09:30:00
tenant = 1
sql = { tables = ["shops", "orders", "rates"], row_limit = 5 }

[tables.shops]
tenant_column = "id"
columns = { id = "INTEGER PRIMARY KEY", name = "TEXT" }
rows = [[1, "Ours"], [2, "THEIRS"]]

[tables.orders]
tenant_column = "shop"
columns = { id = "INTEGER PRIMARY KEY", shop = "INTEGER", name = "TEXT", total = "INTEGER CHECK (total > 0)", at = "TEXT DEFAULT CURRENT_TIMESTAMP" }
rows = [
  { id = 1, shop = 1, name = "tea", total = 1450 },
  { id = 2, shop = 2, name = "THEIRS", total = 7777 },
  { id = 3, shop = 1, name = "jam", total = 30 },
]

[tables.rates]
shared = true
columns = { id = "INTEGER", name = "TEXT" }
rows = [[1, "low"], [2, "high"]]

[tables.vault]
columns = { name = "TEXT" }
rows = [["THEIRS"]]

[tools.order]
description = "Place an order."
sql = [
  "INSERT INTO vault VALUES (:name)",
  "INSERT INTO orders (shop, name, total) VALUES (:tenant, :name, :total) RETURNING id, at",
]
parameters.type = "object"
parameters.properties = { name = { type = "string" }, total = { type = "integer", default = 5 } }
preconditions.named = { holds = "SELECT :name IS NOT NULL", message = "Name it." }
preconditions.new = { holds = "SELECT count(*) = 0 FROM orders WHERE name = :name AND shop = :tenant", message = "Ordered already." }

[proposals.cancel]
description = "Cancel an order."
sql = "DELETE FROM orders WHERE id = :id AND shop = :tenant"
parameters = { type = "object", properties = { id = { type = "integer" } } }
preconditions.ours = { holds = "SELECT 1 FROM orders WHERE id = :id AND shop = :tenant", message = "Not ours." }

[policies]
sections = [
  { document = "rules", number = 1, title = "Refunds", text = "We refund orders within ten days." },
  { document = "rules", number = 2, title = "Opening hours", text = "Doors open at nine, close at five, and stay shut on public holidays. Orders wait." },
  { document = "house", number = 1, title = "Refunds", text = "THEIRS refunds nothing.", tenant = 2 },
]
"""  # noqa: E501


def shop(changes="", **fields):
    world = merged([tomllib.loads(SHOP), tomllib.loads(changes)])
    return Case.model_validate({"id": "shop", "prompt": "Hello.", "world": world} | fields)


def call(world, tool, /, **arguments):
    return anyio.run(next(t for t in world.tools if t.name == tool).call, arguments)
