# A vendor's files from inbox/prices. Bad rows go to stg.prices_err.
source:
  files: "*.csv"
  trailer: {pattern: '^TRL;(?<rows>\d+)$'}
columns:
  price_date: Price Date
load: {connection: warehouse, table: stg.prices, mode: append}
rules:
  - {name: known_currency, column: currency, in: [EUR, USD]}
errors: {limit: 1%}
