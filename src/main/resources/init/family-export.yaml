# Each table is exported whole, so it may change its columns at any time. An unchanged file is not
# written again.
export:
  - store: <store>
    folder: <folder>
    format: <format>