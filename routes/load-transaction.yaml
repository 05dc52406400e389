# One try at a load: one writer, on one connection. Failures go back to load.yaml.

- route:
    id: load-transaction
    errorHandler:
      noErrorHandler: {}
    from:
      uri: direct:load-transaction
      steps:
        - split:                                     # by window, or by file
            method: {ref: load, method: beginTransaction}    # receipts, `before`, column contract, delete
            stopOnException: true
            steps:
              - bean: {id: load-slice, ref: load, method: write}  # read, check, insert; rejects are dead-lettered
        - bean: {id: commit, ref: load, method: commit}      # reject limit, `after`, error statuses
