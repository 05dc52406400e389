# The dead-letter channel is the only way into an error table. It is synchronous, and a failure of its
# own is not swallowed (Camel's default would): if a rejected row cannot be stored, the run fails.

- route:
    id: rejected-rows
    errorHandler:
      deadLetterChannel:
        deadLetterUri: direct:error-table
        deadLetterHandleNewException: false
    from:
      uri: direct:rejected-rows
      steps:
        - throwException: {exceptionType: dev.tranche.problem.DataRefusedException, message: rows were rejected}

- route:
    id: error-table
    errorHandler:
      noErrorHandler: {}
    from:
      uri: direct:error-table
      steps:
        - bean: {ref: deadLetters, method: toErrorRows}
        # toD, so that camel-sql is loaded by the first reject and not by every start.
        - toD:
            id: insert
            uri: sql:insert
            parameters:
              batch: true
              noop: true
              usePlaceholder: false
              allowNamedParameters: false
              # Never used: each message's headers bring the statement and the connection.
              dataSource: "#bean:noDatabase"

- route:
    id: failed-window
    errorHandler:
      noErrorHandler: {}
    from:
      uri: direct:failed-window
      steps:
        - bean: {ref: deadLetters, method: recordFailedWindow}    # in the ledger; the run will fail
