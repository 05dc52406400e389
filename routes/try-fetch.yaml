# One try at fetching. Failures go back to fetch.yaml, and what has been copied is kept for the next try.

- route:
    id: try-fetch
    errorHandler:
      noErrorHandler: {}
    from:
      uri: direct:try-fetch
      steps:
        - split:                                     # the listing, less what the ledger knows
            method: {ref: files, method: newOrChanged}
            stopOnException: true
            steps:
              - bean: {id: download, ref: files, method: download}   # through camel-aws2-s3 or camel-ftp
        - bean: {ref: files, method: addOtherParts}  # of the windows that the new files replace
