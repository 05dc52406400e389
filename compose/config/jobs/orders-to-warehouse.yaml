# Every minute, the last 45 days into a table. Orders in an unknown currency go to warehouse.orders_err.
source: {connection: shop, table: sales.orders}
window: {column: ordered_on, every: day, from: cutoff}
load: {connection: shop, table: warehouse.orders, mode: replace-window}
rules:
  - {name: known_currency, column: currency, in: [EUR, USD]}
errors: {limit: 1%}
schedule: "30 * * * * ?"
