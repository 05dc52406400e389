# Every minute, the last 45 days to S3: one CSV and one Parquet file a day. Backfill older days from the console.
source: {connection: shop, table: sales.orders}
window: {column: ordered_on, every: day, from: cutoff}
columns:
  order_key: order_id
export:
  - store: lake
    folder: orders/csv
    format: csv
    consumer: {connection: shop, table: warehouse.orders_external}
  - {store: lake, folder: orders/parquet, format: parquet}
schedule: "0 * * * * ?"
